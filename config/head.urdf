<?xml version="1.0"?>
<!--
A small pan/tilt head, as sim.launch.py shows it. A positive pan turns left, and a positive tilt
looks down. The camera sits where the two axes cross. For a real head, name your hardware's plugin
in place of the mock one.
-->
<robot name="head">
  <material name="dark"><color rgba="0.25 0.27 0.3 1"/></material>
  <material name="light"><color rgba="0.85 0.85 0.88 1"/></material>
  <material name="lens"><color rgba="0.1 0.4 0.9 1"/></material>

  <link name="base_link">
    <visual>
      <origin xyz="0 0 0.01"/>
      <geometry><cylinder radius="0.07" length="0.02"/></geometry>
      <material name="dark"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.075"/>
      <geometry><cylinder radius="0.015" length="0.13"/></geometry>
      <material name="dark"/>
    </visual>
  </link>

  <joint name="head_pan" type="revolute">
    <parent link="base_link"/>
    <child link="pan_link"/>
    <origin xyz="0 0 0.2"/>
    <axis xyz="0 0 1"/>
    <limit lower="-1.5708" upper="1.5708" effort="1" velocity="6"/>
  </joint>

  <link name="pan_link">
    <visual>
      <origin xyz="0 0 -0.055"/>
      <geometry><box size="0.03 0.14 0.01"/></geometry>
      <material name="dark"/>
    </visual>
    <visual>
      <origin xyz="0 0.065 -0.02"/>
      <geometry><box size="0.03 0.01 0.07"/></geometry>
      <material name="dark"/>
    </visual>
    <visual>
      <origin xyz="0 -0.065 -0.02"/>
      <geometry><box size="0.03 0.01 0.07"/></geometry>
      <material name="dark"/>
    </visual>
  </link>

  <joint name="head_tilt" type="revolute">
    <parent link="pan_link"/>
    <child link="camera_link"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.0472" upper="1.0472" effort="1" velocity="6"/>
  </joint>

  <link name="camera_link">
    <visual>
      <geometry><box size="0.06 0.115 0.06"/></geometry>
      <material name="light"/>
    </visual>
    <visual>
      <origin xyz="0.04 0 0" rpy="0 1.5708 0"/>
      <geometry><cylinder radius="0.02" length="0.025"/></geometry>
      <material name="lens"/>
    </visual>
  </link>

  <ros2_control name="head" type="system">
    <hardware><plugin>mock_components/GenericSystem</plugin></hardware>
    <joint name="head_pan">
      <command_interface name="position"/>
      <state_interface name="position"><param name="initial_value">0.0</param></state_interface>
    </joint>
    <joint name="head_tilt">
      <command_interface name="position"/>
      <state_interface name="position"><param name="initial_value">0.0</param></state_interface>
    </joint>
  </ros2_control>
</robot>
