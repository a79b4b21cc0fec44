"""What every node shares: parameters from the declared settings, and steady timers."""

from collections.abc import Callable, Collection
from typing import Any, TypeVar, cast

from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ParameterDescriptor,
    SetParametersResult,
)
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.qos import QoSPolicyKind
from rclpy.qos_overriding_options import QoSOverridingOptions

from ...declare import Declared, Spec, unknown_name
from ..settings import KNOWN_NAMES, NODE_SETTINGS, is_known

D = TypeVar("D", bound=Declared)


def new_executor() -> Any:
    """Return the events executor, whose callbacks cost a third as much, where rclpy has it."""
    try:
        from rclpy.experimental.events_executor import EventsExecutor
    except ImportError:
        from rclpy.executors import SingleThreadedExecutor

        return SingleThreadedExecutor()
    return EventsExecutor()


def _descriptor(spec: Spec, live: bool) -> ParameterDescriptor:
    # Dynamic typing lets 60 through for 60.0; the declaration checks the type instead.
    descriptor = ParameterDescriptor(
        description=spec.describe(), dynamic_typing=True, read_only=not live
    )
    if spec.limits and isinstance(spec.default, float):
        low, high = map(float, spec.limits)
        descriptor.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
    elif spec.limits:
        descriptor.integer_range = [
            IntegerRange(from_value=spec.limits[0], to_value=spec.limits[1])
        ]
    return descriptor


class SettingsNode(Node):
    """A node whose parameters are the settings that `NODE_SETTINGS` lists for it."""

    def __init__(self, name: str, live: Collection[str]) -> None:
        """Only the parameters in `live` may change while the node runs."""
        super().__init__(name)
        self._steady = Clock(clock_type=ClockType.STEADY_TIME)
        given = {key: parameter.value for key, parameter in self._parameter_overrides.items()}
        for key in sorted(key for key in given if not is_known(key)):
            self.get_logger().warning(unknown_name(key, KNOWN_NAMES))
        self._groups = {kind: kind().adopt(given) for kind in NODE_SETTINGS.get(name, ())}
        for group in self._groups.values():
            for key, spec in group.specs().items():
                self.declare_parameter(
                    key, getattr(group, key), _descriptor(spec, key in live), True
                )
        self.add_on_set_parameters_callback(self._on_parameters)

    def settings(self, kind: type[D]) -> D:
        """Return the present values of one group of settings."""
        return cast(D, self._groups[kind])

    def apply(self, changed: Declared) -> None:
        """Put a changed group of settings to use, or raise `ValueError` to refuse it."""

    def stop(self) -> None:
        """Say any last words before the node ends."""

    def every(self, period_s: float, callback: Callable[[], None]) -> None:
        """Call back on the steady clock, which neither a bag nor a clock change can disturb."""
        self.create_timer(period_s, callback, clock=self._steady)

    def create_publisher(self, msg_type: Any, topic: str, *rest: Any, **options: Any) -> Any:
        """Make a publisher that obeys `qos_overrides`."""
        options["qos_overriding_options"] = self._overridden(topic, "publisher")
        return super().create_publisher(msg_type, topic, *rest, **options)

    def create_subscription(self, msg_type: Any, topic: str, *rest: Any, **options: Any) -> Any:
        """Make a subscription that obeys `qos_overrides`."""
        options["qos_overriding_options"] = self._overridden(topic, "subscription")
        return super().create_subscription(msg_type, topic, *rest, **options)

    def _overridden(self, topic: str, role: str) -> QoSOverridingOptions:
        """Open only the policies that were given; declaring them all would slow every start."""
        prefix = f"qos_overrides.{self.resolve_topic_name(topic)}.{role}."
        given = [
            key.removeprefix(prefix) for key in self._parameter_overrides if key.startswith(prefix)
        ]
        policies = {name.lower(): kind for name, kind in QoSPolicyKind.__members__.items()}
        for name in given - policies.keys():
            raise ValueError(f"{prefix}{name}: {unknown_name(name, policies)}")
        return QoSOverridingOptions(policy_kinds=[policies[name] for name in given])

    def _on_parameters(self, parameters: list[Parameter]) -> SetParametersResult:
        changes = {parameter.name: parameter.value for parameter in parameters}
        try:
            groups = {kind: group.adopt(changes) for kind, group in self._groups.items()}
            for kind, group in groups.items():
                if group != self._groups[kind]:
                    self.apply(group)
        except ValueError as error:
            return SetParametersResult(successful=False, reason=str(error))
        self._groups = groups
        return SetParametersResult(successful=True)
