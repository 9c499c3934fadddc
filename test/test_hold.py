"""Adaptive grasping."""

from collections import deque
from dataclasses import replace

import numpy as np
from rig import running

from asvm_ros import load, teach
from asvm_ros.demos.take import Recording
from asvm_ros.motion.mixture import Regression
from asvm_ros.scenarios import holding
from asvm_ros.sim.loop import Loop
from asvm_ros.sim.sensors import Sensors
from asvm_ros.sim.venues.hold import SETTING
from asvm_ros.skills.hold import NORMAL, PRESSURE, Hold
from asvm_ros.skills.holder import Holder


def test_the_fingers_feel_their_squeeze_and_which_way_they_face():
    (loop := Loop(SETTING)).run(0.3)
    touch = np.mean([loop.sensors.touch() for _ in range(100)], axis=0)
    np.testing.assert_allclose(touch[:, PRESSURE], loop.world.data.actuator_force[-3:], atol=0.1)
    assert touch[:, PRESSURE].min() > 2
    pose = loop.world.tool_pose
    loop.run(2.0)
    assert np.abs(loop.world.tool_pose - pose).max() < 1e-4  # the arm does not sink under the load
    np.testing.assert_allclose(touch[:, NORMAL:], [[0, 1, 0], [0, -1, 0], [0, -1, 0]], atol=0.02)


def test_posture_and_pressure_are_predicted_from_the_normals():
    def touch(tilt):
        return np.hstack(
            [[0.02 + side * 0.03 * tilt, 5 + 8 * tilt**2, np.sin(tilt), side * np.cos(tilt), 0] for side in (1, -1)]
        )

    times = np.arange(800) / 100
    shown = Recording(
        times, np.zeros((800, 7)), "", channels={"touch": np.array([touch(x) for x in 0.5 * np.sin(times)])}
    )
    skill = Hold.learn([shown, shown._replace(channels={**shown.channels, "stage": times[:, None] / 8})], [])
    for tilt in (-0.4, 0.0, 0.3):
        wanted = touch(tilt).reshape(2, 5)
        posture, pressures = Regression(skill.contacts, 6)(wanted[:, NORMAL:].ravel()).mean.reshape(2, 2)
        np.testing.assert_allclose(posture, wanted[:, 0], atol=1e-3)
        np.testing.assert_allclose(pressures, wanted[:, 1], atol=0.2)


def test_it_keeps_the_object_with_less_force_than_a_firm_fixed_grasp(taught):
    skill, firm = load(taught("hold").file), Loop(replace(SETTING, squeeze=0.003))
    for seed in range(3):
        ours = holding.tussle(Loop(SETTING), skill, np.random.default_rng([11, seed]))
        assert ours.succeeded and ours.force < 0.5 * holding.tussle(firm, None, np.random.default_rng([11, seed])).force


def test_late_touch_does_not_make_the_fingers_chatter(taught):
    class Late(Holder):
        def step(self, percept):
            touches.append(percept.touch)
            return super().step(replace(percept, touch=touches[0]))

    touches, loop = deque(maxlen=9), Loop(SETTING)
    loop.driver = Late(load(taught("hold").file), loop.kinematics)
    loop.run(1.0)
    assert not loop.run(0.5, lambda: abs(loop.sensors.true_touch()[0, PRESSURE] - 5.0) > 1.0)


def test_only_postures_that_are_new_are_left_to_replay(taught, tmp_path):
    for name, pending in (("take00", True), ("take01", False), ("take02", True), ("take03", False)):
        (tmp_path / name).symlink_to(taught("hold").demos / name)
        assert ("next" in teach("hold", tmp_path).facts()) == pending


def test_a_second_round_widens_the_range_and_a_second_object_needs_less_teaching():
    figures = holding.teaching_figures()
    assert figures["range_after_round_2_mm"] > 1.4 * figures["range_after_round_1_mm"]
    assert figures["second_object_reused_range_mm"] > 0.8 * figures["second_object_anew_range_mm"] > 10
    assert figures["second_object_reused_teaching_s"] < figures["second_object_anew_teaching_s"] / 2


def test_over_ros_it_gives_way_and_stops_without_touch(taught):
    with running(model=taught("hold").file, skill="hold") as rig:
        rig.wait(lambda: rig.texts["status"] == "arrived")
        rig.run(0.3)
        start = rig.world.object_pose
        rig.world.push_object(np.array([0, 1.5, 0]), np.zeros(3))
        rig.run(0.5)
        assert abs(rig.world.object_pose[1] - start[1]) > 0.005 and rig.world.object_is_held
        assert Sensors(rig.world).true_touch()[:, PRESSURE].max() < 10
        rig.bend["touch"] = lambda message: []
        rig.wait(lambda: rig.texts["status"] == "stopped: no fresh touch")
        rig.run(0.5)
        assert rig.world.object_is_held
