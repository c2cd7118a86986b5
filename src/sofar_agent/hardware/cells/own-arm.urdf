<?xml version="1.0"?>
<!-- A plain six-axis arm made of cylinders. It stands straight up when every joint is at 0. -->
<robot name="own-arm">
  <link name="base">
    <inertial><origin xyz="0 0 0.06"/><mass value="4"/><inertia ixx="0.01" iyy="0.01" izz="0.011" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0 0.06"/><geometry><cylinder radius="0.075" length="0.12"/></geometry></collision>
  </link>
  <joint name="waist" type="revolute">
    <parent link="base"/><child link="turret"/><origin xyz="0 0 0.12"/><axis xyz="0 0 1"/>
    <limit lower="-2.9" upper="2.9" effort="100" velocity="2"/>
  </joint>
  <link name="turret">
    <inertial><origin xyz="0 0 0.07"/><mass value="3"/><inertia ixx="0.0076" iyy="0.0076" izz="0.0054" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0 0.07"/><geometry><cylinder radius="0.06" length="0.14"/></geometry></collision>
  </link>
  <joint name="shoulder" type="revolute">
    <parent link="turret"/><child link="upper_arm"/><origin xyz="0 0 0.14"/><axis xyz="0 1 0"/>
    <limit lower="-1.9" upper="1.9" effort="100" velocity="2"/>
  </joint>
  <link name="upper_arm">
    <inertial><origin xyz="0 0 0.21"/><mass value="3"/><inertia ixx="0.046" iyy="0.046" izz="0.003" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0 0.21"/><geometry><cylinder radius="0.045" length="0.36"/></geometry></collision>
  </link>
  <joint name="elbow" type="revolute">
    <parent link="upper_arm"/><child link="elbow"/><origin xyz="0 0 0.42"/><axis xyz="0 1 0"/>
    <limit lower="-2.6" upper="2.6" effort="80" velocity="2"/>
  </joint>
  <link name="elbow">
    <inertial><origin xyz="0 0 0.05"/><mass value="1.5"/><inertia ixx="0.0019" iyy="0.0019" izz="0.0013" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0 0.05"/><geometry><cylinder radius="0.042" length="0.1"/></geometry></collision>
  </link>
  <joint name="forearm_roll" type="revolute">
    <parent link="elbow"/><child link="forearm"/><origin xyz="0 0 0.1"/><axis xyz="0 0 1"/>
    <limit lower="-3.1" upper="3.1" effort="25" velocity="2"/>
  </joint>
  <link name="forearm">
    <inertial><origin xyz="0 0 0.15"/><mass value="1.5"/><inertia ixx="0.012" iyy="0.012" izz="0.00097" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0 0.15"/><geometry><cylinder radius="0.036" length="0.24"/></geometry></collision>
  </link>
  <joint name="wrist_pitch" type="revolute">
    <parent link="forearm"/><child link="wrist"/><origin xyz="0 0 0.3"/><axis xyz="0 1 0"/>
    <limit lower="-2.1" upper="2.1" effort="25" velocity="2"/>
  </joint>
  <link name="wrist">
    <inertial><origin xyz="0 0 0.035"/><mass value="0.6"/><inertia ixx="0.00044" iyy="0.00044" izz="0.00039" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0 0.035"/><geometry><cylinder radius="0.036" length="0.07"/></geometry></collision>
  </link>
  <joint name="wrist_roll" type="revolute">
    <parent link="wrist"/><child link="plate"/><origin xyz="0 0 0.07"/><axis xyz="0 0 1"/>
    <limit lower="-3.1" upper="3.1" effort="15" velocity="2"/>
  </joint>
  <link name="plate">
    <inertial><origin xyz="0 0 0.01"/><mass value="0.2"/><inertia ixx="5.8e-05" iyy="5.8e-05" izz="0.0001" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0 0.01"/><geometry><cylinder radius="0.032" length="0.02"/></geometry></collision>
  </link>
  <joint name="to_flange" type="fixed"><parent link="plate"/><child link="flange"/><origin xyz="0 0 0.02"/></joint>
  <link name="flange"/>
</robot>
