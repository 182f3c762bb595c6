"""Q(lambda) (Watkins, 1989): the value of acting at its best, whatever it does meanwhile.

delta = r + gamma max Q(s', .) - Q(s, a)
w += alpha delta e;  e = gamma lambda e + x(s', a'), or x(s', a') alone if a' is not greedy
"""

from foreflex_fw.learning.action_values import ActionValues
from foreflex_fw.portable import hot


class Q(ActionValues):
    @hot
    def td_error(self) -> int:
        values = self.q.values
        best = values[0]
        for a in range(1, self.actions):
            best = max(best, values[a])
        delta = self.error(self.reward, best)
        if values[self.action] < best:
            self.q.end(delta)
        return delta
