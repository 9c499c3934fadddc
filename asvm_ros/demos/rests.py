"""Telling takes apart, as they happen, by the rests between them."""

from math import dist

Point = tuple[float, float, float]

STILL, SET_OFF, SHORTEST = 0.005, 0.01, 0.05  # m: at rest within the first; no take is shorter than the last
REST = 1.0  # s


class Rests:
    def __init__(self) -> None:
        self.moving = False
        self._start: Point | None = None
        self._grasp: Point | None = None  # where the last take ended

    def update(self, time: float, hand: Point) -> bool:
        """Whether `moving` has changed."""
        if self._start is None:
            self._start = self._end = hand
        if not self.moving:
            if dist(hand, self._end) > SET_OFF:
                self.moving, self._start, self._end, self._since = True, self._end, hand, time
            return self.moving
        if dist(hand, self._end) > STILL:
            self._end, self._since = hand, time
        self.moving = time - self._since < REST
        return not self.moving

    def was_a_take(self, held: Point | None) -> bool:
        """The last motion was none if it was the way back: away from the object, or else from the last take's end."""
        start, end = self._start or self._end, self._end
        if dist(start, end) < SHORTEST:
            return False
        if held is not None:
            return dist(end, held) < dist(start, held)
        if self._grasp is not None and dist(start, self._grasp) < dist(end, self._grasp):
            return False
        self._grasp = end
        return True
