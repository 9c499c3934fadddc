"""The viewer's page in headless Chromium, with the graph as processes behind it."""

import shutil
import socket
from contextlib import contextmanager

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from asvm_ros import graph, load, read_demos
from asvm_ros.arrays import lengths
from asvm_ros.demos.options import Reading
from asvm_ros.motion.poses import to_world
from asvm_ros.nodes.operator import operate
from asvm_ros.processes import Graph
from asvm_ros.robot.description import Robot
from asvm_ros.robot.kinematics import Kinematics
from asvm_ros.sim import green, things
from asvm_ros.sim.loop import Loop
from asvm_ros.view import browser, drawing, teaching
from asvm_ros.view.playback import Playback

WIDTH, HEIGHT = 1200, 600
FLAGS = ["--enable-unsafe-swiftshader", "--disable-background-networking", "--disable-component-update"]
# The tests look at no pixels, and to render them in software would take most of their time.
NO_DRAWING = """
for (const call of ["clear", "drawArrays", "drawElements", "drawArraysInstanced", "drawElementsInstanced"])
    WebGL2RenderingContext.prototype[call] = () => {};
window.requestAnimationFrame = draw => setTimeout(() => draw(performance.now()), 50);
window.cancelAnimationFrame = clearTimeout;
"""


class Page:
    def __init__(self, page, operator):
        self.page, self.operator, self.eye = page, operator, (browser.CAMERA, browser.LOOK_AT)

    def on_screen(self, point):
        camera, forward = self.eye[0], np.subtract(self.eye[1], self.eye[0])
        right = np.cross(forward, [0, 0, 1])
        axes = np.array([right, np.cross(forward, right), forward])
        x, y, depth = axes / lengths(axes)[:, None] @ (point - np.array(camera))
        pixels = HEIGHT / 2 / np.tan(browser.FIELD_OF_VIEW / 2) / depth
        return WIDTH / 2 + pixels * x, HEIGHT / 2 + pixels * y

    def drag(self, *points):
        self.page.mouse.move(*self.on_screen(points[0]))
        self.page.mouse.down()
        for point in points[1:]:
            self.page.mouse.move(*self.on_screen(point))
            self.operator.pause(0.06)  # the page sends at 20 Hz
        self.page.mouse.up()

    def try_until(self, what, attempt):
        """A drag that comes before its handle turns the camera instead, which only a new page undoes."""

        def succeeded():
            self.operator.pause(0.5)
            if not (done := attempt()):
                self.page.reload()
                self.shows("")
                self.operator.pause(2.0)
            return done

        self.operator.wait_for(what, succeeded)

    def shows(self, text):
        found = "text => [...document.querySelectorAll('input, textarea')].some(field => field.value.includes(text))"
        self.page.wait_for_function(found, arg=text, polling=200)

    def click(self, name):
        self.page.get_by_role("button", name=name, exact=True).dispatch_event("click")


def page_at(playwright, url):
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs chromium on PATH")
    page = playwright.chromium.launch(executable_path=chromium, args=FLAGS).new_page(
        viewport={"width": WIDTH, "height": HEIGHT}, device_scale_factor=0.4
    )
    page.add_init_script(NO_DRAWING)
    page.set_default_timeout(120_000)
    page.goto(url)
    return page


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@contextmanager
def opened(programs_on):
    with (
        Graph(programs_on(free_port())) as running,
        operate(running.check) as operator,
        sync_playwright() as playwright,
    ):
        operator.wait_for("the graph", lambda: operator.texts["viewer/url"] and operator.texts["status"])
        assert operator.texts["viewer/url"].startswith("http://127.0.0.1:")
        yield Page(page_at(playwright, operator.texts["viewer/url"]), operator), operator


def test_dragging_the_pitcher_changes_the_grasp(pitcher_file):
    def programs(port):
        whole = graph.simulation(pitcher_file, port=port)
        return [graph.Program(name, own | {"speed_scale": 0.01}) for name, own in whole if name != "trainer"]

    with opened(programs) as (page, operator):
        page.shows("handle")

        def drag_along_x():
            grip = operator.pose("object_pose")[:3] + [0.25, 0, 0]
            page.drag(grip, grip + [0.05, 0, 0], grip + [0.1, 0, 0])
            operator.pause(0.5)
            return operator.pose("object_pose")[0] > things.START[0] + 0.03

        def turn_by_the_ring():
            centre, bearings = operator.pose("object_pose")[:3], np.linspace(np.pi / 4, np.pi / 4 - 3, 8) + yaw()
            page.drag(*(centre + 0.65 * browser.HANDLE_SIZE * np.array([np.cos(b), np.sin(b), 0]) for b in bearings))
            operator.pause(1.0)
            return abs(yaw()) > 2

        def yaw():
            return 2 * np.arctan(np.divide(*operator.pose("object_pose")[5:]))

        page.try_until("the drag to take hold", drag_along_x)
        page.try_until("the turn to take hold", turn_by_the_ring)
        operator.wait_for("another grasp", lambda: operator.texts["grasp"] not in ("", "handle"))
        page.shows(operator.texts["grasp"])


def test_dragging_the_hand_corrects_the_grasp(pitcher_demos, pitcher_file, pitcher_model, tmp_path):
    demos, model = shutil.copytree(pitcher_demos, tmp_path / "demos"), str(shutil.copy(pitcher_file, tmp_path))

    def programs(port):
        return graph.correcting(graph.simulation(model, port=port), str(demos), model, "", Reading())

    with opened(programs) as (page, operator):
        page.shows("arrived")
        operator.wait_for("the news", lambda: operator.texts["grasp"] and operator.texts["status"] == "arrived")
        start, grasp = operator.pose("ee_pose"), pitcher_model.grasps.index(operator.texts["grasp"])

        def nudged():
            page.drag(
                *np.array([to_world(start, (0.7 * teaching.GRIP_SIZE - way, 0.0, 0.0)) for way in (0, 0.03, 0.06)])
            )
            operator.pause(1.0)
            return lengths((operator.pose("ee_pose") - start)[:3]) > 0.005

        page.try_until("the drag to take hold", nudged)
        operator.wait_for(
            "the new model", lambda: lengths(load(model).attractors - pitcher_model.attractors)[grasp] > 0.005
        )


def test_a_scenario_plays_in_slow_motion():
    playback, frames = Playback(free_port()), []
    show = playback.browser.show
    playback.browser.show = lambda *arguments: frames.append(show(*arguments))
    try:
        with sync_playwright() as playwright:
            page = page_at(playwright, playback.browser.url)
            speed = page.locator(".mantine-NumberInput-input")
            speed.fill("0.25")
            speed.press("Enter")
            assert any(page.wait_for_timeout(100) or playback._speed() == 0.25 for _ in range(600))
        Loop(green.SETTING, playback.watch).run(0.1)
    finally:
        playback.browser.close()
    assert len(frames) == 11  # for 0.1 s, at 30 a second and a quarter of the speed


def test_guide_record_train_and_run_without_leaving_the_page(tmp_path):
    name = "<b>côté & co"
    with opened(lambda port: graph.teaching(graph.recorder(str(tmp_path), name, None, {}), None, port=port)) as (
        page,
        operator,
    ):

        def pull(distance):
            """By the arrow that points across the fingers."""
            start = operator.pose("ee_pose")
            grips = [to_world(start, (0.7 * teaching.GRIP_SIZE + share * distance, 0.0, 0.0)) for share in (0, 0.5, 1)]
            page.drag(*np.array(grips))
            before = start
            while operator.pause(0.7) or lengths((now := operator.pose("ee_pose"))[:3] - before[:3]) > 0.001:
                before = now
            return lengths(now[:3] - start[:3]) > abs(distance) / 2

        page.shows(name)
        page.shows("ready")
        page.click("Record")
        page.shows("recording")
        page.try_until("the pull to take hold", lambda: pull(-0.2))
        page.click("Stop")
        page.shows("saved")
        taught = operator.pose("ee_pose")
        page.click("Record")
        page.shows("take01")
        page.try_until("the pull to take hold", lambda: pull(0.15))
        page.click("Discard")
        page.shows("discarded")
        page.click("Train")
        page.shows(f"{name}, from 1 takes")
        operator.wait_for("the model", lambda: operator.texts["model"])
        page.click("Run")
        page.shows("arrived")
        assert lengths(operator.pose("ee_pose")[:3] - taught[:3]) < 0.005
        page.click("Guide")
        page.shows("stopped: held")
        page.try_until("the pull to take hold", lambda: pull(0.1))
        other = shutil.copytree(tmp_path / name, tmp_path / ".other" / "jug").parent
        operator.configure("recorder", demos=str(other))
        page.click("Train")
        page.shows("jug, from 1 takes")
    assert [load(folder / "model.npz").grasps for folder in (tmp_path, other)] == [[name], ["jug"]]
    assert read_demos(tmp_path)[0].in_object_frame


def test_takes_drawn_with_the_mouse_are_learned_and_run(tmp_path):
    """A drag that comes before the sheet turns the camera instead, so the recorded takes say where the pen was."""
    ends = {"east": np.array([0.1, 0.25, 0]), "west": np.array([-0.35, -0.2, 0])}
    with opened(lambda port: graph.teaching(graph.recorder(str(tmp_path), "", None, {}), None, True, port=port)) as (
        page,
        operator,
    ):
        page.eye = drawing.ABOVE, drawing.LOOK_AT
        page.shows("ready")
        operator.pause(2.0)
        for name, end in ends.items():
            stroke = drawing.CENTRE + end + np.linspace([0.3, -0.2, 0], [0, 0, 0], 6)

            def drawn(name=name, stroke=stroke):
                page.page.locator(".mantine-TextInput-input:enabled:visible").fill(name)
                page.drag(*stroke)
                operator.pause(2.0)
                return (tmp_path / name).exists()

            page.try_until("the stroke", drawn)
        page.click("Train")
        page.shows("east, west, from")
        operator.wait_for("the model", lambda: operator.texts["model"])
        page.click("Run")
        page.shows("arrived")
        operator.wait_for("the news", lambda: operator.texts["grasp"] and operator.texts["status"] == "arrived")
        reached, grasp = operator.pose("ee_pose")[:3], operator.texts["grasp"]
    drawn_end = next(take.positions[-1] for take in read_demos(tmp_path) if take.grasp == grasp)
    assert lengths(reached - to_world(Kinematics(Robot()).pose(np.zeros(10), "arm_mount"), tuple(drawn_end))) < 0.005
    assert reached[2] == pytest.approx(drawing.CENTRE[2], abs=0.005)
