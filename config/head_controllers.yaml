# ros2_control for a pan/tilt head. Copy it, and change the joint names to your URDF's.
#   ros2 launch terrain_eye_tracker sim.launch.py ros2_control:=true
/**/controller_manager:
  ros__parameters:
    update_rate: 100
    joint_state_broadcaster:
      type: joint_state_broadcaster/JointStateBroadcaster
    head_controller:
      type: joint_trajectory_controller/JointTrajectoryController

/**/head_controller:
  ros__parameters:
    joints: [head_pan, head_tilt]
    command_interfaces: [position]
    state_interfaces: [position]
