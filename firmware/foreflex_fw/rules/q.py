"""Q(lambda) (Watkins, 1989): the value of acting at its best, whatever it does meanwhile.

delta = r + gamma max Q(s', .) - Q(s, a)
w += alpha delta e;  e = gamma lambda e + x(s', a'), or x(s', a') alone if a' is not greedy
"""

from foreflex_fw.learning.action_values import ActionValues


class Q(ActionValues):
    def td_error(self) -> int:
        best = max(self.q.values)
        delta = self.error(self.reward, best)
        if self.q.values[self.action] < best:
            self.q.end(delta)
        return delta
