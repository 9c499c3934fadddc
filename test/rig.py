"""The real nodes in this process, in simulated time, with a relay between robot and controller that tests can bend."""

from collections import defaultdict
from contextlib import closing
from copy import deepcopy
from time import monotonic

import numpy as np
import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped, TwistStamped
from rclpy.experimental import EventsExecutor
from rclpy.parameter import Parameter
from rclpy.signals import SignalHandlerOptions
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray, String

from asvm_ros.nodes.controller import Controller
from asvm_ros.nodes.ik import Ik
from asvm_ros.nodes.loop import LOOP_TOPICS
from asvm_ros.nodes.simulator import Simulator
from asvm_ros.nodes.wiring import LATCHED, Wiring
from asvm_ros.robot.description import TORQUE_TOPIC

ARM = "arm_velocity_controller/commands"


class Rig:
    def __init__(self, **parameters):
        self.context = rclpy.Context()
        rclpy.init(context=self.context, signal_handler_options=SignalHandlerOptions.NO)
        overrides = [
            Parameter(name, value=value)
            for name, value in {"use_sim_time": True, "activate": True, **parameters}.items()
        ]
        self.options = options = {"context": self.context, "namespace": "/asvm", "parameter_overrides": overrides}
        self._robot_side, self._our_side = Wiring(LOOP_TOPICS), Wiring(LOOP_TOPICS)
        self._our_side.tick_time = 0.0
        self.simulator = Simulator(self._robot_side, **options)
        self.controller = Controller(self._our_side, **options)
        self.ik = Ik(self._our_side, self.controller.senses, **options)
        self.probe = rclpy.create_node("probe", context=self.context, namespace="/asvm")
        self.world, self.bend, self.commands = self.simulator.world, {}, defaultdict(list)
        for kind, topic in ((JointState, "joint_states"), (PoseStamped, "object_pose"), (Float64MultiArray, "touch")):
            self._relay(self._robot_side, self._our_side, kind, topic)
        for kind, topic in ((Float64MultiArray, ARM), (Float64MultiArray, TORQUE_TOPIC), (TwistStamped, "cmd_vel")):
            self._relay(self._our_side, self._robot_side, kind, topic)
        self._our_side.subscribe(self.probe, None, ARM, lambda message: self.commands[ARM].append(list(message.data)))
        self.send_twist = self._our_side.publisher(self.probe, TwistStamped, "cmd_twist")

        self.texts, self.diagnostics = defaultdict(str), {}
        for topic in ("status", "grasp", "hand", "model"):
            self.probe.create_subscription(
                String, topic, lambda m, key=topic: self.texts.update({key: m.data}), LATCHED
            )
        self.probe.create_subscription(
            DiagnosticArray, "/diagnostics", lambda m: self.diagnostics.update({s.name: s for s in m.status}), 10
        )
        self.executor, self.nodes = EventsExecutor(context=self.context), []
        for node in (self.simulator, self.controller, self.ik, self.probe):
            self.add(node)
        if self.world.obstacles:
            self.wait(lambda: len(self.controller.senses.scene.at(0.0).solids), ticking=False)

    def _relay(self, source, target, kind, topic):
        send = target.publisher(self.probe, kind, topic)

        def forward(message):
            self._our_side.tick_time = self._robot_side.tick_time
            for bent in self.bend[topic](deepcopy(message)) if topic in self.bend else [message]:
                send(bent)

        source.subscribe(self.probe, kind, topic, forward)

    def add(self, node):
        self.nodes.append(node)
        self.executor.add_node(node)

    def run(self, seconds):
        for _ in range(round(1000 * seconds)):
            self.simulator.tick()
            for _ in range(4):  # /clock has three subscribers
                self.executor.spin_once(timeout_sec=0)

    def wait(self, condition, seconds=15.0, ticking=True):
        """In simulated seconds. The wall clock only ends a test that hangs."""
        end, give_up = self.world.time + seconds, monotonic() + 120
        while not condition():
            assert self.world.time < end and monotonic() < give_up, dict(self.texts)
            self.run(0.01) if ticking else self.executor.spin_once(timeout_sec=0.01)

    def call(self, kind, service, request):
        client = self.probe.create_client(kind, service)
        self.wait(client.service_is_ready, ticking=False)
        answer = client.call_async(request)
        self.wait(answer.done, ticking=False)
        return answer.result()

    def set(self, **values):
        return self.controller.set_parameters_atomically(
            [Parameter(name, value=value) for name, value in values.items()]
        )

    @property
    def speed(self):
        return np.abs(self.world.velocities).max()

    def close(self):
        self.executor.shutdown()
        for node in self.nodes:
            node.destroy_node()
        rclpy.shutdown(context=self.context)


def running(**parameters):
    return closing(Rig(**parameters))
