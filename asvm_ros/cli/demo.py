"""asvm demo"""

import json
import os
import tempfile
import webbrowser
from argparse import Namespace
from math import degrees
from pathlib import Path
from typing import Any

import numpy as np

from asvm_ros import graph
from asvm_ros.cli.output import say
from asvm_ros.cli.up import until_stopped
from asvm_ros.motion.poses import advanced
from asvm_ros.nodes.operator import Operator, operate
from asvm_ros.processes import Graph, own_domain
from asvm_ros.sim import things
from asvm_ros.sim.episode import TIME_LIMIT, Miss, nearest_grasp
from asvm_ros.sim.lifting import HOLD_TIME, LIFT, RAISED
from asvm_ros.sim.teacher import write_takes

MID_REACH = 0.75  # of the first distance to a grasp
DISTURBANCE = np.array([0.0, 0.2, 0.0, 0.0, 0.0, 2.8])  # m and rad: aside, and nearly half a turn
BROWSER_TIME = 3.0  # s for the page to load


def run(options: Namespace) -> int:
    os.environ.update(graph.simulation_environment())
    say("Starting the ROS graph. The first run compiles, which takes about a minute.")
    with (
        own_domain(private=options.headless),
        tempfile.TemporaryDirectory() as folder,
        Graph(graph.simulation(None, not options.headless, options.port)) as running,
        operate(running.check) as operator,
    ):
        write_takes(Path(folder, "demos"), seed=options.seed)
        operator.wait_for("the controller", lambda: operator.texts["status"])
        if not options.headless:
            operator.wait_for("the viewer", lambda: operator.texts["viewer/url"])
            if webbrowser.open(operator.texts["viewer/url"]):
                operator.pause(BROWSER_TIME)
        say("Training on synthetic bags of three grasps.")
        operator.configure("trainer", demos=f"{folder}/demos", model=f"{folder}/pitcher.npz")
        operator.configure("controller", lift=LIFT)
        operator.trigger("trainer/train")
        result = _disturbed_reach(operator)
        print(json.dumps(result) if options.json else _text(result), flush=True)
        if not options.headless:
            say(f"Now drag the pitcher, at {operator.texts['viewer/url']}")
            until_stopped(running)
    return 0 if result["success_rate"] else 1


def _disturbed_reach(operator: Operator) -> dict[str, Any]:
    def miss() -> Miss:
        """From the pitcher's true grasps, not the learned ones."""
        return nearest_grasp(operator.pose("ee_pose"), operator.pose("object_pose"), things.PITCHER.true_grasps)

    at_first = miss().distance
    operator.wait_for("the robot to set off", lambda: miss().distance < MID_REACH * at_first, TIME_LIMIT)
    first_grasp, moved_at = operator.texts["grasp"], miss().distance
    say(f"Reaching for the grasp {first_grasp!r}; now the pitcher is moved and turned.")
    operator.move_object(advanced(operator.pose("object_pose"), DISTURBANCE, 1.0))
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
