"""Stands beside a paused bag player: starts it when the nodes listen, and passes on its /tf."""

from typing import Any

from rosbag2_interfaces.srv import Resume
from tf2_msgs.msg import TFMessage

from ...messages.results import is_person_frame
from ..settings import RECORDED_TF
from .base import SettingsNode

_TICK_S = 0.25
_SETTLE_TICKS = 2  # For the player to find the subscribers that this node has found.
_ASK_EVERY_TICKS = 8  # A reply is lost if the player has not found this node yet.


class ReplayNode(SettingsNode):
    """Faces found during the recording are left out, since the tracker finds them anew."""

    def __init__(self) -> None:
        super().__init__("replay_node", live=())
        self._transforms = self.create_publisher(TFMessage, "/tf", 100)
        self.create_subscription(TFMessage, RECORDED_TF, self._on_transforms, 100)
        self._resume: Any = self.create_client(Resume, "/rosbag2_player/resume")
        self._awaited = [*map(self.resolve_topic_name, ("image_raw", "eyes/search_image"))]
        self._ready_ticks = 0
        self._timer = self.create_timer(_TICK_S, self._start_when_ready)

    def _on_transforms(self, message: TFMessage) -> None:
        kept = [each for each in message.transforms if not is_person_frame(each.child_frame_id)]
        if kept:
            self._transforms.publish(TFMessage(transforms=kept))

    def _start_when_ready(self) -> None:
        if self._resume.service_is_ready() and all(map(self.count_subscribers, self._awaited)):
            if self._ready_ticks % _ASK_EVERY_TICKS == _SETTLE_TICKS:
                answer = self._resume.call_async(Resume.Request())
                answer.add_done_callback(lambda _: self._timer.cancel())
            self._ready_ticks += 1
