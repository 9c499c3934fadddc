"""What `asvm demo` does with the running graph: it trains, disturbs the reach, and judges the result."""

import json
import webbrowser
from argparse import Namespace
from math import degrees
from pathlib import Path
from typing import Any

import numpy as np

from asvm_ros.cli.output import say
from asvm_ros.motion.poses import advanced
from asvm_ros.nodes.operator import Operator, operate
from asvm_ros.processes import Graph
from asvm_ros.scenarios.episode import TIME_LIMIT, Miss, nearest_grasp
from asvm_ros.scenarios.lifting import HOLD_TIME, LIFT, RAISED
from asvm_ros.sim import things
from asvm_ros.teachers.reach import write_takes

MID_REACH = 0.75  # of the first distance to a grasp
DISTURBANCE = np.array([0.0, 0.2, 0.0, 0.0, 0.0, 2.8])  # m and rad: aside, and nearly half a turn
WHILE_THE_PAGE_LOADS = 0.25  # of the speed, up to the disturbance


def perform(running: Graph, folder: Path, options: Namespace) -> bool:
    """Returns whether the pitcher was lifted."""
    with operate(running.check) as operator:
        write_takes(folder / "demos", seed=options.seed)
        say("Training on synthetic bags of three grasps.")
        operator.configure("trainer", demos=str(folder / "demos"), model=(model := str(folder / "pitcher.npz")))
        operator.trigger("trainer/train")
        speed = 1.0 if options.headless else WHILE_THE_PAGE_LOADS
        operator.configure("controller", model=model, lift=LIFT, speed_scale=speed)  # it may have missed the news
        operator.wait_for("the robot", lambda: operator.texts["status"] == "reaching")
        say("The robot sets off.")
        if not options.headless:
            operator.wait_for("the viewer", lambda: operator.texts["viewer/url"])
            webbrowser.open(operator.texts["viewer/url"])
        result = _disturbed_reach(operator)
        print(json.dumps(result) if options.json else _text(result), flush=True)
        if not options.headless:
            say(f"Now drag the pitcher, at {operator.texts['viewer/url']}")
    return bool(result["success_rate"])


def _disturbed_reach(operator: Operator) -> dict[str, Any]:
    def miss() -> Miss:
        """From the pitcher's true grasps, not the learned ones."""
        return nearest_grasp(operator.pose("ee_pose"), operator.pose("object_pose"), things.PITCHER.true_grasps)

    at_first = miss().distance
    operator.wait_for("the robot to set off", lambda: miss().distance < MID_REACH * at_first, TIME_LIMIT)
    first_grasp, moved_at = operator.texts["grasp"], miss().distance
    say(f"Reaching for the grasp {first_grasp!r}; now the pitcher is moved and turned.")
    operator.move_object(advanced(operator.pose("object_pose"), DISTURBANCE, 1.0))
    operator.configure("controller", speed_scale=1.0)
    operator.pause(1.0)
    operator.wait_for("the robot to arrive", lambda: operator.texts["status"] == "arrived", TIME_LIMIT)
    final, height = miss(), operator.pose("object_pose")[2]
    say(f"Arrived at the grasp {final.grasp!r}; closing the hand, and lifting.")
    operator.wait_for("the robot to lift", lambda: operator.texts["hand"] == "lifted", TIME_LIMIT)
    operator.pause(HOLD_TIME)
    lifted = float(operator.pose("object_pose")[2] - height)
    return {
        "episodes": 1,
        "success_rate": float(final.within_tolerance and lifted > RAISED),
        "lifted_mm": round(1e3 * lifted),
        "first_grasp": first_grasp,
        "moved_at_mm": round(1e3 * moved_at),
        "grasp": final.grasp,
        "error_mm": round(1e3 * final.distance, 2),
        "error_deg": round(degrees(final.angle), 2),
    }


def _text(result: dict[str, Any]) -> str:
    verdict, off = (
        "Took" if result["success_rate"] else "Missed",
        "{error_mm:.1f} mm and {error_deg:.1f}° off".format(**result),
    )
    return f"{verdict} the grasp {result['grasp']!r}, {off}, and lifted the pitcher by {result['lifted_mm']} mm."
