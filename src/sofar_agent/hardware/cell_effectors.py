"""Connecting to a cell's effector, whose driver is chosen apart from the arm's."""

from dataclasses import replace
from functools import partial

from sofar_agent.errors import InputError
from sofar_agent.hardware.cell_devices import Devices
from sofar_agent.hardware.cell_file import CellEffector
from sofar_agent.hardware.ports import EndEffector
from sofar_agent.hardware.real import modbus, robotiq
from sofar_agent.hardware.real.arm import Servo
from sofar_agent.hardware.real.flexiv import FlexivServo, FlexivValve
from sofar_agent.hardware.real.franka import FrankaHand
from sofar_agent.hardware.real.leap import RealLeapHand
from sofar_agent.hardware.real.so101.arm import So101Servo
from sofar_agent.hardware.real.so101.jaw import So101Jaw
from sofar_agent.hardware.real.suction import RealSuction, Valve
from sofar_agent.hardware.real.ur import UrServo, UrValve
from sofar_agent.hardware.ros.effectors import RosGripper, RosValve
from sofar_agent.motion.robots.hands import Hand, ParallelJaw
from sofar_agent.motion.robots.leap import LeapHand
from sofar_agent.motion.robots.linked_jaw import OneSidedJaw


def open_effector(devices: Devices, hand: Hand, servo: Servo | None) -> EndEffector:
    """`servo` is the arm's, unless that is behind ROS."""
    config, driver = devices.cell.effector, devices.cell.effector_driver
    if isinstance(hand, LeapHand):
        port = devices.given(config.port, "effector's `port`")
        return devices.keep(
            RealLeapHand(devices.link(f"the LEAP Hand on {port}"), port, hand, config.current_ma)
        )
    address = config.address or devices.address
    if not isinstance(hand, ParallelJaw):
        return _suction(devices, config, address, servo)
    if driver == "ros2":
        return _ros_gripper(devices, config, address, hand)
    if driver == "so101":
        assert isinstance(servo, So101Servo)
        if not isinstance(hand, OneSidedJaw):
            raise InputError(
                "The SO-101's driver works a jaw with one moving finger. Give `effector: so101`."
            )
        return So101Jaw(devices.link(f"the SO-101's gripper at {address}"), servo.bus, hand, config.force_n)
    if driver == "franka":
        is_fr3 = devices.cell.arm is not None and devices.cell.arm.driver == "fr3"
        link = devices.link(f"the Franka Hand at {address}")
        return devices.keep(FrankaHand(link, address, hand, config.force_n, fr3=is_fr3))
    return _robotiq(devices, config, address, hand)


def _ros_gripper(devices: Devices, config: CellEffector, address: str, jaw: ParallelJaw) -> RosGripper:
    action, joint = (
        devices.given(getattr(config, key), f"effector's `{key}`") for key in ("action", "joint")
    )
    closed, opened = (
        devices.given(getattr(config, key), f"effector's `{key}`") for key in ("closed_at", "open_at")
    )
    return RosGripper(
        devices.bridge("the gripper", address),
        jaw,
        config.force_n,
        action=action,
        action_type=config.action_type,
        joint_states=config.joint_states,
        joint=joint,
        ends=(closed, opened),
    )


def _robotiq(devices: Devices, config: CellEffector, address: str, jaw: ParallelJaw) -> robotiq.Robotiq:
    link = devices.link(f"the Robotiq gripper at {config.port or address}")
    is_urcap, timeout_s = devices.cell.effector_driver == "robotiq-urcap", link.timeouts.read_s
    advice = robotiq.URCAP_ADVICE if is_urcap else robotiq.MODBUS_ADVICE
    registers: robotiq.Registers
    if is_urcap:
        registers = robotiq.UrcapRegisters(address, timeout_s)
    else:
        opening = (
            partial(modbus.Modbus.serial, config.port, robotiq.BAUD)
            if config.port
            else partial(modbus.Modbus.tcp, address, robotiq.RS485_PORT, rtu=True)
        )
        registers = robotiq.ModbusRegisters(link.connect(partial(opening, robotiq.UNIT, timeout_s), advice))
    devices.on_closing(partial(link.close, registers.close))
    link.connect(registers.read, advice)
    # A gripper from a file or from numbers is driven as a 2F-85 is.
    model = robotiq.MODELS.get(config.name or "", robotiq.MODELS["robotiq-2f85"])
    if config.closed_at is not None and config.open_at is not None:
        model = replace(model, ends=(config.closed_at, config.open_at))
    return robotiq.Robotiq(link, registers, jaw, model, config.force_n)


def _suction(devices: Devices, config: CellEffector, address: str, servo: Servo | None) -> RealSuction:
    link, driver = devices.link(f"the suction valve of {address}"), devices.cell.effector_driver
    valve: Valve
    if driver == "ros2":
        service = devices.given(config.service, "effector's `service`")
        return RealSuction(
            link, RosValve(devices.bridge("the suction valve", address), service, config.sealed_topic)
        )
    ports = devices.given(config.valve_output, "effector's `valve_output`"), config.sealed_input
    if driver == "modbus":
        host = devices.given(config.address, "effector's `address`")
        opening = partial(modbus.Modbus.tcp, host, modbus.TCP_PORT, 1, link.timeouts.read_s)
        line = link.connect(opening, "Check the I/O module's address, and that it serves Modbus TCP.")
        devices.on_closing(partial(link.close, line.close))
        valve = modbus.ModbusValve(line, *ports)
    elif isinstance(servo, UrServo):
        valve = UrValve(servo, *ports)
        devices.on_closing(partial(link.close, valve.close))
    else:
        assert isinstance(servo, FlexivServo)
        valve = FlexivValve(servo, *ports)
    return RealSuction(link, valve)
