"""SARSA(lambda) (Rummery and Niranjan, 1994): the value of what it does, slips included.

delta = r + gamma Q(s', a') - Q(s, a)
w += alpha delta e;  e = gamma lambda e + x(s', a')
"""

from foreflex_fw.learning.action_values import ActionValues
from foreflex_fw.portable import hot


class Sarsa(ActionValues):
    @hot
    def td_error(self) -> int:
        return self.error(self.reward, self.q.values[self.action])
