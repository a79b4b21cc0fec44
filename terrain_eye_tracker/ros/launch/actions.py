"""Turn a launch plan into `launch` actions."""

from pathlib import Path
from typing import Any

from ament_index_python.packages import get_package_share_directory, get_packages_with_prefixes
from launch.actions import DeclareLaunchArgument, ExecuteProcess, OpaqueFunction, Shutdown
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchContext, LaunchDescription

from .plan import ARGUMENTS, PACKAGE, Plan, Process


def _literal(parameters: dict | str) -> dict | str:
    """Keep text as text; launch would read a frame called "1" or "on" as YAML."""
    if isinstance(parameters, str):
        return parameters
    return {
        name: ParameterValue(value, value_type=str) if isinstance(value, str) else value
        for name, value in parameters.items()
    }


def _action(process: Process, namespace: str) -> ExecuteProcess:
    def ended(event: Any, context: LaunchContext) -> Shutdown | None:
        stops = process.vital and not context.is_shutdown
        return Shutdown(reason=f"{process.executable} ended") if stops else None

    options: dict[str, Any] = {
        "output": "screen",
        "additional_env": process.environment,
        "respawn": process.respawn,
        "respawn_delay": 1.0,
        "on_exit": ended,
    }
    if process.package is None:
        return ExecuteProcess(cmd=[process.executable, *process.arguments], **options)
    return Node(
        package=process.package,
        executable=process.executable,
        namespace=namespace or None,
        arguments=process.arguments,
        parameters=[_literal(each) for each in process.parameters],
        remappings=list(process.remappings.items()),
        **options,
    )


def describe(name: str) -> LaunchDescription:
    """Return the description of the "webcam", "sim" or "replay" launch file."""

    def start(context: LaunchContext) -> list[ExecuteProcess]:
        values = {key: context.launch_configurations[key] for key in ARGUMENTS[name]}
        share = Path(get_package_share_directory(PACKAGE))
        plan = Plan(values, share, get_packages_with_prefixes().__contains__)
        return [_action(process, plan.namespace) for process in getattr(plan, name)()]

    declared = [
        DeclareLaunchArgument(key, default_value=default, description=help, choices=choices)
        for key, (default, help, choices) in ARGUMENTS[name].items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=start)])
