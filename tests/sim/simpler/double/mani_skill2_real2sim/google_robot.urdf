<!-- Boxes on the published joints of the robot. -->
<robot name="google_robot">
  <link name="link_base"><collision><origin xyz="-0.14 0 0.25"/><geometry><box size="0.5 0.4 0.6"/></geometry></collision><collision><origin xyz="-0.13 0 0.85"/><geometry><box size="0.08 0.1 0.6"/></geometry></collision></link>
  <link name="link_torso"><collision><origin xyz="0 -0.03 0.1"/><geometry><box size="0.12 0.16 0.14"/></geometry></collision></link>
  <joint name="joint_torso" type="revolute"><parent link="link_base"/><child link="link_torso"/><origin xyz="0 0 0.5945" rpy="0 0 0"/><axis xyz="0 0 1"/><limit lower="-4.49" upper="1.35" effort="10" velocity="2"/></joint>
  <link name="link_shoulder"><collision><origin xyz="0 0 0.08"/><geometry><box size="0.1 0.1 0.24"/></geometry></collision></link>
  <joint name="joint_shoulder" type="revolute"><parent link="link_torso"/><child link="link_shoulder"/><origin xyz="0 -0.1673 0.113" rpy="0 0 0"/><axis xyz="0 1 0"/><limit lower="-2.66" upper="3.18" effort="10" velocity="2"/></joint>
  <link name="link_bicep"><collision><origin xyz="0 0 0.11"/><geometry><box size="0.09 0.09 0.22"/></geometry></collision></link>
  <joint name="joint_bicep" type="revolute"><parent link="link_shoulder"/><child link="link_bicep"/><origin xyz="0 0.0023 0.215" rpy="0 0 0"/><axis xyz="0 0 1"/><limit lower="-2.13" upper="3.71" effort="10" velocity="2"/></joint>
  <link name="link_elbow"><collision><origin xyz="0 -0.07 0.025"/><geometry><box size="0.08 0.12 0.12"/></geometry></collision></link>
  <joint name="joint_elbow" type="revolute"><parent link="link_bicep"/><child link="link_elbow"/><origin xyz="0 -0.064 0.185" rpy="0 0 0"/><axis xyz="0 1 0"/><limit lower="-2.05" upper="3.79" effort="10" velocity="2"/></joint>
  <link name="link_forearm"><collision><origin xyz="0 0 0.14"/><geometry><box size="0.06 0.06 0.27"/></geometry></collision></link>
  <joint name="joint_forearm" type="revolute"><parent link="link_elbow"/><child link="link_forearm"/><origin xyz="0 -0.101 0.0915" rpy="0 0 0"/><axis xyz="0 0 1"/><limit lower="-2.92" upper="2.92" effort="10" velocity="2"/></joint>
  <link name="link_wrist"><collision><origin xyz="0 0 0.05"/><geometry><box size="0.06 0.06 0.1"/></geometry></collision></link>
  <joint name="joint_wrist" type="revolute"><parent link="link_forearm"/><child link="link_wrist"/><origin xyz="0 -0.006 0.2735" rpy="0 0 0"/><axis xyz="0 1 0"/><limit lower="-1.79" upper="1.79" effort="10" velocity="2"/></joint>
  <link name="link_gripper"><collision><origin xyz="0 0 0.035"/><geometry><box size="0.06 0.07 0.07"/></geometry></collision></link>
  <joint name="joint_gripper" type="revolute"><parent link="link_wrist"/><child link="link_gripper"/><origin xyz="0 0.006 0.1091" rpy="0 0 0"/><axis xyz="0 0 1"/><limit lower="-4.49" upper="1.35" effort="10" velocity="2"/></joint>
  <link name="link_finger_right"><collision><origin xyz="0 -0.003 0.035"/><geometry><box size="0.025 0.014 0.06"/></geometry></collision></link>
  <joint name="joint_finger_right" type="revolute"><parent link="link_gripper"/><child link="link_finger_right"/><origin xyz="0 -0.025 0.0586" rpy="-1.15 0 3.14159"/><axis xyz="1 0 0"/><limit lower="-0.0001" upper="1.3" effort="10" velocity="2"/></joint>
  <link name="link_finger_tip_right"><collision><origin xyz="0 0 0.023"/><geometry><box size="0.02 0.008 0.046"/></geometry></collision></link>
  <joint name="joint_finger_tip_right" type="fixed"><parent link="link_finger_right"/><child link="link_finger_tip_right"/><origin xyz="0 -0.0104 0.0642" rpy="0.6 0 0"/></joint>
  <link name="link_finger_nail_right"><collision><origin xyz="0 0.002 0.002"/><geometry><box size="0.015 0.002 0.004"/></geometry></collision></link>
  <joint name="joint_finger_nail_right" type="fixed"><parent link="link_finger_tip_right"/><child link="link_finger_nail_right"/><origin xyz="0 0 0.0463" rpy="0 0 0"/></joint>
  <link name="link_finger_left"><collision><origin xyz="0 -0.003 0.035"/><geometry><box size="0.025 0.014 0.06"/></geometry></collision></link>
  <joint name="joint_finger_left" type="revolute"><parent link="link_gripper"/><child link="link_finger_left"/><origin xyz="0 0.025 0.0586" rpy="-1.15 0 0"/><axis xyz="1 0 0"/><limit lower="-0.0001" upper="1.3" effort="10" velocity="2"/></joint>
  <link name="link_finger_tip_left"><collision><origin xyz="0 0 0.023"/><geometry><box size="0.02 0.008 0.046"/></geometry></collision></link>
  <joint name="joint_finger_tip_left" type="fixed"><parent link="link_finger_left"/><child link="link_finger_tip_left"/><origin xyz="0 -0.0104 0.0642" rpy="0.6 0 0"/></joint>
  <link name="link_finger_nail_left"><collision><origin xyz="0 0.002 0.002"/><geometry><box size="0.015 0.002 0.004"/></geometry></collision></link>
  <joint name="joint_finger_nail_left" type="fixed"><parent link="link_finger_tip_left"/><child link="link_finger_nail_left"/><origin xyz="0 0 0.0463" rpy="0 0 0"/></joint>
  <link name="link_gripper_tcp"/>
  <joint name="gripper_tcp_joint" type="fixed"><parent link="link_gripper"/><child link="link_gripper_tcp"/><origin xyz="0 0 0.15" rpy="0 0 0"/></joint>
  <link name="link_head_pan"><collision><origin xyz="0 0 0.07"/><geometry><box size="0.1 0.12 0.1"/></geometry></collision></link>
  <joint name="joint_head_pan" type="revolute"><parent link="link_base"/><child link="link_head_pan"/><origin xyz="0 0 1.169" rpy="0 0 0"/><axis xyz="0 0 1"/><limit lower="-3.79" upper="2.22" effort="10" velocity="2"/></joint>
  <link name="link_head_tilt"><collision><origin xyz="0.05 0 0"/><geometry><box size="0.09 0.2 0.07"/></geometry></collision></link>
  <joint name="joint_head_tilt" type="revolute"><parent link="link_head_pan"/><child link="link_head_tilt"/><origin xyz="0.0718 0 0.1185" rpy="0 0 0"/><axis xyz="0 1 0"/><limit lower="-1.17" upper="1.17" effort="10" velocity="2"/></joint>
  <link name="link_camera"/>
  <joint name="joint_camera_mount" type="fixed"><parent link="link_head_tilt"/><child link="link_camera"/><origin xyz="0.1049 0 0" rpy="-1.5708 0 -1.5708"/></joint>
</robot>
