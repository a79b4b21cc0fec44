"""Images in, people out. Searching is left to the detector node."""

import time
from typing import TYPE_CHECKING, Any

from rclpy.clock import JumpThreshold
from rclpy.duration import Duration
from std_msgs.msg import Header
from std_srvs.srv import SetBool, Trigger

from ...declare import Declared
from ...image.encodings import stamp_seconds
from ...image.frame import Frame, ImageError
from ...messages.results import plain_frame
from ...person import Reason, State, TrackResult
from ...settings import Settings
from ...tracking.tracker import EyeTracker
from ..settings import KNOWN_NAMES, InputSettings, RequestSettings, RobotSettings
from ..topics.calibration import Calibration
from ..topics.conversion import to_frame
from ..topics.depth import DepthInput
from ..topics.freezing import Freezing
from ..topics.health import Health
from ..topics.outputs import Outputs
from ..topics.overlay import Overlay
from ..topics.searches import Searches
from ..topics.subscriptions import ImageInput
from ..topics.terrain import Terrain
from .base import SettingsNode

if TYPE_CHECKING:
    from ..topics.humans import Humans

_TICK_S, _TICKS_A_SECOND = 0.2, 5
_NO_IMAGE_S = 0.7
_HINT_AFTER_S = 3.0
_FROZEN = "the camera repeats one picture with one stamp; restart its driver"


class TrackerNode(SettingsNode):
    """See docs/nodes.md."""

    def __init__(self) -> None:
        fixed = {"image_transport", *RobotSettings.specs()}
        super().__init__("tracker_node", live=KNOWN_NAMES - fixed)
        robot, transport = (
            self.settings(RobotSettings),
            self.settings(InputSettings).image_transport,
        )
        self._tracker = EyeTracker(self.settings(Settings))
        # Inputs come first, so that the camera finds them while the rest is made.
        self._images = ImageInput(self, "image_raw", transport, self._on_image)
        self._searches = Searches(self, self._tracker.adopt)
        self._depth = DepthInput(self, robot.depth_topic) if robot.depth_topic else None
        self._inputs = [self._images, *([self._depth.images] if self._depth else [])]
        self._calibration = Calibration(self, self._images.topic)
        self._humans = self._start_humans() if robot.hri else None
        self._frame_prefix = f"{self.get_namespace()}/".lstrip("/")
        self._outputs, self._overlay = Outputs(self, self._frame_name), Overlay(self)
        self._terrain = Terrain(self, self._tracker)
        self._health, self._freezing = Health(self, self._images), Freezing()
        self._enabled, self._frame_id, self._warned = True, "", ""
        self._result = TrackResult(State.SEARCHING, Reason.NO_FACE)
        self._arrived_at = time.monotonic()
        self.create_service(Trigger, "~/reset", self._on_reset)
        self.create_service(SetBool, "~/enable", self._on_enable)
        self.create_service(Trigger, "~/calibrate_gaze", self._on_calibrate_gaze)
        self._ticks = 0
        self.every(_TICK_S, self._tick)
        backward = JumpThreshold(min_forward=None, min_backward=Duration(seconds=-0.05))
        self._jumps = self.get_clock().create_jump_callback(
            backward, post_callback=lambda jump: self._reset()
        )

    def apply(self, changed: Declared) -> None:
        if isinstance(changed, Settings):
            self._tracker.configure(changed)
            self._searches.forget()

    def stop(self) -> None:
        self._outputs.lower_flags()
        if self._humans:
            nobody = TrackResult(State.SEARCHING, Reason.DISABLED)
            self._humans.publish(self._header_now(), nobody, None, False)

    def _start_humans(self) -> "Humans":
        try:
            from ..topics.humans import Humans
        except ImportError as error:
            raise ValueError(f"hri needs ros-$ROS_DISTRO-hri-msgs: {error}") from error
        return Humans(self)

    def _frame_name(self, part: str, track_id: int) -> str:
        """Keep two cameras' frames apart: by their ROS4HRI ids, or else by their namespaces."""
        if self._humans:
            return f"{part}_{self._humans.face_id(track_id)}"
        return self._frame_prefix + plain_frame(part, track_id)

    def _on_image(self, message: Any) -> None:
        started, header = time.monotonic(), message.header
        self._arrived_at, self._frame_id = started, header.frame_id
        if self._freezing.notice(message, started):
            self._warn(_FROZEN)
            self._publish(header, TrackResult(State.NO_IMAGE, Reason.FROZEN), detail=_FROZEN)
            return
        can_search = self._searches.ready(self.settings(RequestSettings).search_timeout_s)
        try:
            frame = to_frame(message)
        except ImageError as error:
            self.get_logger().error(f"Bad image: {error}", throttle_duration_sec=10)
            self._health.bad_frames += 1
            self._publish(header, TrackResult(State.NO_IMAGE, Reason.BAD_IMAGE), detail=str(error))
            return
        stamp = stamp_seconds(header.stamp)
        if self._tracker.starts_afresh(frame, stamp):
            self._searches.forget()
        camera = self._calibration.camera((frame.width, frame.height), self._tracker.settings)
        depth = self._depth.beside(header) if self._depth else None
        result = self._tracker.follow(frame, stamp, camera, depth, arrival=started)
        # A missing detector is asked even when no search is due, to learn of its return.
        if can_search and (self._tracker.claim_search() or self._searches.missing):
            self._searches.ask(frame, header, self._tracker.smallest_sought)
        self._publish(header, self._with_cause(result), frame, self._images.crowding)
        self._health.processed(time.monotonic() - started, stamp)

    def _with_cause(self, result: TrackResult) -> TrackResult:
        """Where nobody is followed, name what would keep anyone from being found."""
        if not result.eyes and self._searches.missing:
            return result._replace(reason=Reason.NO_DETECTOR)
        if not result.eyes and self._images.crowding:
            self._warn(self._images.crowding)
            return result._replace(reason=Reason.MANY_CAMERAS)
        return result

    def _publish(
        self, header: Header, result: TrackResult, frame: Frame | None = None, detail: str = ""
    ) -> None:
        self._result = result
        notes = self._notes() | ({"detail": detail} if detail else {})
        of_a_frame = result.reason not in (Reason.NO_FRAMES, Reason.DISABLED)
        self._outputs.publish(header, result, notes, of_a_frame)
        mirrored = self._tracker.settings.mirrored
        if self._humans:
            self._humans.publish(header, result, frame, mirrored)
        self._terrain.show(header, result)
        self._overlay.show(header, frame, result, "" if result.eyes else detail, mirrored)

    def _notes(self) -> dict[str, object]:
        detector = "missing" if self._searches.missing else "ok"
        depth = {"depth": self._depth.condition} if self._depth else {}
        return {"geometry": self._calibration.source, "detector": detector, **depth}

    def _summary(self) -> dict[str, object]:
        return {"reason": self._result.reason.value} | self._notes()

    def _warn(self, text: str) -> None:
        if text != self._warned:
            self._warned = text
            self.get_logger().warning(text)

    def _header_now(self) -> Header:
        return Header(stamp=self.get_clock().now().to_msg(), frame_id=self._frame_id)

    def _tick(self) -> None:
        """One timer does all the rounds, since waking up is most of their cost."""
        self._ticks = (self._ticks + 1) % _TICKS_A_SECOND
        self._outputs.repeat_flags()
        if not self._ticks:
            self._health.report(self._result.state, self._summary())
        if not self._ticks or time.monotonic() - self._arrived_at > _TICK_S / 2:
            self._watch()

    def _watch(self) -> None:
        """Look after the subscriptions, and speak for the tracker while no frame does."""
        if not self._enabled:
            self._publish(self._header_now(), TrackResult(State.SEARCHING, Reason.DISABLED))
            return
        for each in self._inputs:
            each.refresh()
        if time.monotonic() - self._arrived_at >= _NO_IMAGE_S:
            self._images.poll()  # If this process was held up, frames are waiting.
        silence = time.monotonic() - self._arrived_at
        if silence < _NO_IMAGE_S:
            return
        hint = self._images.hint()
        if silence > _HINT_AFTER_S:
            self._warn(hint)
        nothing = TrackResult(State.NO_IMAGE, Reason.NO_FRAMES)
        self._publish(self._header_now(), nothing, detail=hint)

    def _reset(self) -> None:
        self._tracker.reset()
        self._searches.forget()
        self._outputs.lower_flags()

    def _on_reset(self, request: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        self._reset()
        response.success, response.message = True, "searching"
        return response

    def _on_enable(self, request: SetBool.Request, response: SetBool.Response) -> SetBool.Response:
        if request.data != self._enabled:
            self._enabled, self._arrived_at = request.data, time.monotonic()
            for each in self._inputs:
                each.close()
            self._reset()
            self._watch()
        response.success, response.message = True, "enabled" if request.data else "disabled"
        return response

    def _on_calibrate_gaze(
        self, request: Trigger.Request, response: Trigger.Response
    ) -> Trigger.Response:
        try:
            if self._result.state is State.NO_IMAGE:
                raise ValueError(f"there is no image ({self._result.reason.value})")
            yaw, pitch = self._tracker.calibrate_gaze()
        except ValueError as error:
            response.success, response.message = False, str(error)
        else:
            response.success = True
            response.message = f"removed {yaw:.1f} degrees of yaw and {pitch:.1f} of pitch"
        return response
