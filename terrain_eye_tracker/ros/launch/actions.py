"""Turn a launch plan into `launch` actions."""

import shlex
import signal
from pathlib import Path
from typing import Any

from ament_index_python.packages import get_package_share_directory, get_packages_with_prefixes
from launch.actions import DeclareLaunchArgument, ExecuteProcess, LogInfo, OpaqueFunction, Shutdown
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchContext, LaunchDescription

from .arguments import ARGUMENTS, LaunchError
from .plan import PACKAGE, Plan, Process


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
        if context.is_shutdown:
            return None
        name, interrupted = process.name or process.executable, event.returncode == -signal.SIGINT
        if (process.vital or process.checked) and event.returncode and not interrupted:
            # Only an exception makes `ros2 launch` fail.
            raise LaunchError(f"{name} failed; its own lines above say why")
        return Shutdown(reason=f"{name} ended") if process.vital else None

    options: dict[str, Any] = {
        "output": "screen",
        "additional_env": process.environment,
        "respawn": process.respawn,
        "respawn_delay": 1.0,
        "on_exit": ended,
    }
    if process.prefix:
        options["prefix"] = shlex.join(process.prefix)
    if process.package is None:
        command = [process.executable, *process.arguments]
        return ExecuteProcess(cmd=command, name=process.name, **options)
    return Node(
        package=process.package,
        executable=process.executable,
        exec_name=process.executable,
        namespace=namespace or None,
        arguments=process.arguments,
        parameters=[_literal(each) for each in process.parameters],
        remappings=list(process.remappings.items()),
        **options,
    )


def describe(name: str) -> LaunchDescription:
    """Return the description of the "webcam", "sim" or "replay" launch file."""

    def start(context: LaunchContext) -> list[Any]:
        values = {key: context.launch_configurations[key] for key in ARGUMENTS[name]}
        share = Path(get_package_share_directory(PACKAGE))
        plan = Plan(values, share, get_packages_with_prefixes().__contains__)
        actions = [_action(process, plan.namespace) for process in getattr(plan, name)()]
        return [*(LogInfo(msg=notice) for notice in plan.notices), *actions]

    declared = [
        DeclareLaunchArgument(key, default_value=default, description=help, choices=choices)
        for key, (default, help, choices) in ARGUMENTS[name].items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=start)])
