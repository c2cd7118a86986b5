<!--
The SO-101 follower. Its joints, their zeros and its masses are those of TheRobotStudio's so101_new_calib
(SO-ARM100, Apache-2.0), in which LeRobot's readings are the joint values. Each part is a box round its mesh.
-->
<mujoco model="so101">
  <compiler angle="radian"/>
  <default>
    <geom type="box"/>
    <joint axis="0 0 1" armature="0.028" damping="0.6" actuatorfrcrange="-1.9 1.9"/>
  </default>
  <worldbody>
    <body name="base">
      <inertial pos="0.014 0 0.033" mass="0.147" diaginertia="1.1e-4 1.4e-4 1.3e-4"/>
      <geom pos="0.0211 0 0.0075" size="0.0435 0.0555 0.0075"/>
      <geom pos="0.011 0 0.0423" size="0.042 0.0257 0.0273"/>
      <body name="shoulder" pos="0.0388353 0 0.0624" quat="0 0 1 0">
        <joint name="shoulder_pan" range="-1.91986 1.91986"/>
        <inertial pos="-0.031 0 -0.025" mass="0.1" diaginertia="8.4e-5 8.1e-5 2.4e-5"/>
        <geom pos="-0.0304 0 -0.0512" size="0.0124 0.0198 0.0132"/>
        <geom pos="-0.0192 0.00115 -0.024" size="0.0314 0.02755 0.014"/>
        <geom pos="-0.0177 0 0.0181" size="0.0299 0.023 0.0281"/>
        <body name="upper_arm" pos="-0.0303992 -0.0182778 -0.0542" quat="0.5 -0.5 -0.5 -0.5">
          <joint name="shoulder_lift" range="-1.74533 1.74533"/>
          <inertial pos="-0.09 -0.008 0.018" mass="0.103" diaginertia="4.1e-5 1.5e-4 1.4e-4"/>
          <geom pos="-0.0591 -0.00025 0.02015" size="0.0711 0.01225 0.03365"/>
          <geom pos="-0.1126 -0.0155 0.0183" size="0.0124 0.0227 0.0198"/>
          <body name="lower_arm" pos="-0.11257 -0.028 0" quat="1 0 0 1">
            <joint name="elbow_flex" range="-1.69 1.69"/>
            <inertial pos="-0.098 0.003 0.018" mass="0.104" diaginertia="2.9e-5 1.6e-4 1.5e-4"/>
            <geom pos="-0.05335 0 0.0202" size="0.06535 0.012 0.0322"/>
            <geom pos="-0.1047 0.00345 0.02" size="0.014 0.01845 0.0282"/>
            <geom pos="-0.1224 0.0052 0.0183" size="0.0227 0.0124 0.0198"/>
            <body name="wrist" pos="-0.1349 0.0052 0" quat="1 0 0 -1">
              <joint name="wrist_flex" range="-1.65806 1.65806"/>
              <inertial pos="0 -0.039 0.028" mass="0.079" diaginertia="3.7e-5 2.5e-5 2.1e-5"/>
              <geom pos="-0.00215 -0.02455 0.02215" size="0.01785 0.03655 0.03115"/>
              <body name="wrist_horn" pos="0 -0.0611 0.0181" quat="0.0172091 -0.0172091 0.706897 0.706897">
                <joint name="wrist_roll" range="-2.74385 2.84121"/>
                <site name="flange" quat="0 1 0 0"/>
                <body name="gripper" quat="0 1 0 0">
                  <inertial pos="0 0 0.025" mass="0.087" diaginertia="2.8e-5 4.3e-5 3.5e-5"/>
                  <geom pos="-0.0024 0.002 0.0179" size="0.0328 0.026 0.0179"/>
                  <body name="fixed_finger">
                    <geom pos="-0.02425 0 0.0479" size="0.01095 0.0143 0.0121"/>
                    <geom pos="-0.02035 0 0.07" size="0.00875 0.0089 0.01"/>
                    <geom pos="-0.0157 0 0.0872" size="0.0058 0.0077 0.0072"/>
                    <geom pos="-0.01195 0 0.0994" size="0.00405 0.006 0.005"/>
                  </body>
                  <body name="moving_finger" pos="0.0202 0 0.0234">
                    <joint name="gripper" axis="0 1 0" range="-0.17453 1.74533"/>
                    <inertial pos="-0.002 0 0.03" mass="0.012" diaginertia="6.6e-6 5.3e-6 1.9e-6"/>
                    <geom pos="0 0 0.01" size="0.01 0.024 0.02"/>
                    <geom pos="-0.0009 0 0.046" size="0.0074 0.0095 0.016"/>
                    <geom pos="-0.0042 0 0.067" size="0.0061 0.0073 0.005"/>
                    <geom pos="-0.00765 0 0.077" size="0.00465 0.006 0.005"/>
                  </body>
                </body>
              </body>
            </body>
          </body>
        </body>
      </body>
    </body>
  </worldbody>
  <actuator>
    <position joint="gripper" kp="17.8"/>
  </actuator>
</mujoco>
