"""Images in, eyes out. Searching is left to the detector node."""

import time
from typing import Any

from rclpy.clock import JumpThreshold
from rclpy.duration import Duration
from std_msgs.msg import Header
from std_srvs.srv import SetBool, Trigger

from ...declare import Declared
from ...image.encodings import stamp_seconds
from ...image.frame import ImageError
from ...person import Reason, State, TrackResult
from ...settings import Settings
from ...tracking.tracker import EyeTracker
from ..settings import KNOWN_NAMES, InputSettings, RequestSettings
from ..topics.calibration import Calibration
from ..topics.conversion import to_frame
from ..topics.health import Health
from ..topics.outputs import Outputs
from ..topics.searches import Searches
from ..topics.subscriptions import ImageInput
from .base import SettingsNode

_TICK_S = 0.2
_NO_IMAGE_S = 0.7
_HINT_AFTER_S = 3.0


class TrackerNode(SettingsNode):
    """See docs/nodes.md."""

    def __init__(self) -> None:
        super().__init__("tracker_node", live=KNOWN_NAMES - {"image_transport"})
        self._tracker = EyeTracker(self.settings(Settings))
        self._outputs = Outputs(self)
        self._searches = Searches(self, self._tracker.adopt)
        transport = self.settings(InputSettings).image_transport
        self._images = ImageInput(self, "image_raw", transport, self._on_image)
        self._calibration = Calibration(self, self._images.topic)
        self._health = Health(self, self._images)
        self._enabled, self._frame_id, self._hint = True, "", ""
        self._result = TrackResult(State.SEARCHING, Reason.NO_FACE)
        self._arrived_at = time.monotonic()
        self.create_service(Trigger, "~/reset", self._on_reset)
        self.create_service(SetBool, "~/enable", self._on_enable)
        self.every(_TICK_S, self._watch)
        self.every(1.0, lambda: self._health.report(self._result.state, self._summary()))
        backward = JumpThreshold(min_forward=None, min_backward=Duration(seconds=-0.05))
        self._jumps = self.get_clock().create_jump_callback(
            backward, post_callback=lambda jump: self._reset()
        )

    def apply(self, changed: Declared) -> None:
        if isinstance(changed, Settings):
            self._tracker.configure(changed)
            self._searches.forget()

    def stop(self) -> None:
        self._outputs.set_tracking(False)

    def _on_image(self, message: Any) -> None:
        started, header = time.monotonic(), message.header
        stamp, self._frame_id = stamp_seconds(header.stamp), header.frame_id
        self._arrived_at = started
        can_search = self._searches.ready(self.settings(RequestSettings).search_timeout_s)
        try:
            frame = to_frame(message)
        except ImageError as error:
            self.get_logger().error(f"Bad image: {error}", throttle_duration_sec=10)
            self._health.bad_frames += 1
            self._publish(header, TrackResult(State.NO_IMAGE, Reason.BAD_IMAGE), str(error))
            return
        if self._tracker.starts_afresh(frame, stamp):
            self._searches.forget()
        camera = self._calibration.camera((frame.width, frame.height), self._tracker.settings)
        result = self._tracker.follow(frame, stamp, camera, arrival=started)
        if self._searches.missing and not result.eyes:
            result = result._replace(reason=Reason.NO_DETECTOR)
        self._publish(header, result)
        if can_search and self._tracker.claim_search():
            self._searches.ask(frame, header)
        self._outputs.show(header, frame, result)
        self._health.processed(time.monotonic() - started, stamp)

    def _publish(self, header: Header, result: TrackResult, detail: str = "") -> None:
        self._result = result
        notes = self._notes() | ({"detail": detail} if detail else {})
        of_a_frame = result.reason not in (Reason.NO_FRAMES, Reason.DISABLED)
        self._outputs.publish(header, result, notes, of_a_frame)

    def _notes(self) -> dict[str, object]:
        detector = "missing" if self._searches.missing else "ok"
        return {"geometry": self._calibration.source, "detector": detector}

    def _summary(self) -> dict[str, object]:
        return {"reason": self._result.reason.value} | self._notes()

    def _watch(self) -> None:
        """Speak for the tracker while no frame does."""
        self._outputs.repeat_tracking()
        silence = time.monotonic() - self._arrived_at
        if self._enabled:
            self._images.refresh()
            if silence < _NO_IMAGE_S:
                return
        header = Header(stamp=self.get_clock().now().to_msg(), frame_id=self._frame_id)
        if not self._enabled:
            self._publish(header, TrackResult(State.SEARCHING, Reason.DISABLED))
            return
        hint = self._images.hint()
        if silence > _HINT_AFTER_S and hint != self._hint:
            self._hint = hint
            self.get_logger().warning(hint)
        self._publish(header, TrackResult(State.NO_IMAGE, Reason.NO_FRAMES), hint)

    def _reset(self) -> None:
        self._tracker.reset()
        self._searches.forget()
        self._outputs.set_tracking(False)

    def _on_reset(self, request: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        self._reset()
        response.success, response.message = True, "searching"
        return response

    def _on_enable(self, request: SetBool.Request, response: SetBool.Response) -> SetBool.Response:
        if request.data != self._enabled:
            self._enabled, self._arrived_at = request.data, time.monotonic()
            self._images.close()
            self._reset()
            self._watch()
        response.success, response.message = True, "enabled" if request.data else "disabled"
        return response
