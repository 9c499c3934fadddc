"""Getting a mobile robot free when it is wedged against an obstacle: back off, go aside, and come again."""

import numpy as np

from asvm_ros.arrays import Array, lengths, unit

MAX_DETOURS = 3  # until the object moves or the robot arrives
BACK, ASIDE, UP = 0.3, 0.7, 0.15  # m
CLEAR = 1.3  # m from the object, where there is room to go aside
HOOK = 0.4  # m from the middle of the arm to the centre of what may be in its way
NEAR_ENOUGH, LONGEST_LEG = 0.15, 3.0  # m from a waypoint; s at full speed
NOWHERE = np.full(3, np.nan)


class Detour:
    def __init__(self) -> None:
        self._waypoints: list[Array] = []
        self._tries, self._side, self._elapsed = 0, 0.0, 0.0

    @property
    def under_way(self) -> bool:
        return bool(self._waypoints)

    def begin(self, tool: Array, mount: Array, goal: Array, obstacles: Array) -> bool:
        """Whether there is one left to try. `obstacles` are their centres. Each try takes the other side."""
        if self._tries == MAX_DETOURS or not len(obstacles):
            return False
        ahead, to_go = unit((goal - mount) * [1, 1, 0]), lengths((goal - tool)[:2])
        left, from_arm = np.array([-ahead[1], ahead[0], 0.0]), lengths(obstacles - (tool + mount) / 2)
        away = 1.0 if (mount - obstacles[from_arm.argmin()]) @ left > 0 else -1.0
        back = np.append((goal - max(to_go + BACK, CLEAR) * ahead)[:2], tool[2] + UP)
        if to_go > CLEAR / 2:  # the base is caught, and slides off
            self._side = -self._side or away
        elif from_arm.min() < HOOK:  # the arm is bent round something, and the way lies on its other side
            self._side, self._waypoints = -self._side or -away, [back]
        else:
            return False
        self._waypoints.append(back + ASIDE * self._side * left)
        self._tries, self._elapsed = self._tries + 1, 0.0
        return True

    def waypoint(self, tool: Array, scaled_interval: float) -> Array:
        self._elapsed += scaled_interval
        if self._elapsed > LONGEST_LEG or lengths(self._waypoints[0] - tool) < NEAR_ENOUGH:
            self._waypoints, self._elapsed = self._waypoints[1:], 0.0
        return self._waypoints[0] if self._waypoints else NOWHERE
