- of: [Agent]
  names: [approve_with, ask, close, converse, from_folder, needs_approval, reset, resume, run, run_script,
    stop, stopped, stream]
- of: [Agent()]
  names: ['**', approve, model, progress, robot]
  fields:
    scene: {position: 0}
- of: [Agent.approve_with()]
  fields:
    approve: {position: 1, required: true}
- of: [Agent.ask()]
  names: [out]
  fields:
    question: {position: 1, required: true}
- of: [Agent.close()]
- of: [Agent.converse()]
  fields:
    folder: {position: 1}
- of: [Agent.from_folder()]
  names: ['**']
  fields:
    folder: {position: 0, required: true}
- of: [Agent.reset()]
- of: [Agent.resume()]
  fields:
    folder: {position: 1, required: true}
- of: [Agent.run()]
  names: [out]
  fields:
    instruction: {position: 1, required: true}
    dry_run: {default: false}
- of: [Agent.run_script()]
  names: [out]
  fields:
    path: {position: 1, required: true}
- of: [Agent.stop()]
- of: [Agent.stream()]
  names: [out]
  fields:
    instruction: {position: 1, required: true}
- of: [Arm]
  names: [follow, force, joints, model, stop]
- of: [Arm.follow()]
  fields:
    trajectory: {position: 1, required: true}
    keep_going: {position: 2, required: true}
- of: [Arm.force()]
- of: [Arm.joints()]
- of: [Arm.stop()]
- of: [Base]
  names: [base_to_world, drive]
- of: [Base.base_to_world()]
- of: [Base.drive()]
  fields:
    forward_m_s: {position: 1, required: true}
    left_m_s: {position: 2, required: true}
    turn_rad_s: {position: 3, required: true}
- of: [Body()]
  fields:
    label: {position: 0, required: true}
    points: {position: 1, required: true}
    shape: {position: 2, required: true}
    hidden: {position: 3}
- of: [Camera]
  names: [camera_to_tcp, capture]
- of: [Camera.capture()]
  fields:
    width: {position: 1}
- of: [Clock]
  names: [now, sleep]
- of: [Clock.now()]
- of: [Clock.sleep()]
  fields:
    seconds: {position: 1, required: true}
- of: [Conversation]
  names: [close, folder, resume, say]
- of: [Conversation.close()]
- of: [Conversation.resume()]
- of: [Conversation.say()]
  fields:
    text: {position: 1, required: true}
- of: [Detector]
  names: [score]
- of: [Detector.score()]
  fields:
    phrases: {position: 1, required: true}
    proposals: {position: 2, required: true}
    marked: {position: 3, required: true}
- of: [Direction()]
  fields:
    vector: {position: 0, required: true}
    confidence: {position: 1, required: true}
    sure: {position: 2, required: true}
    equivalents: {position: 3}
    candidates: {position: 4}
- of: [EffectorCommand()]
  fields:
    joints: {position: 0}
    grip: {default: false, position: 1}
- of: [EffectorState()]
  fields:
    joints: {position: 0, required: true}
    holding: {position: 1, required: true}
- of: [EndEffector]
  names: [command, state]
- of: [EndEffector.command()]
  fields:
    command: {position: 1, required: true}
- of: [EndEffector.state()]
- of: [Event()]
  fields:
    kind: {position: 0, required: true}
    name: {position: 1, required: true}
    started_s: {position: 2, required: true}
    depth: {default: 0, position: 3}
    arguments: {position: 4}
    result: {position: 5}
    error: {position: 6}
    pictures: {position: 7}
    tokens: {position: 8}
    finished: {default: true, position: 9}
- of: [Frame()]
  fields:
    camera: {position: 0, required: true}
    color: {position: 1, required: true}
    depth: {position: 2, required: true}
    intrinsics: {position: 3, required: true}
    camera_to_world: {position: 4, required: true}
    noise_m: {default: 0.0, position: 5}
    slack_m: {default: 0.0, position: 6}
- of: [Grasp()]
  fields:
    tcp_to_world: {position: 0, required: true}
    score: {position: 1, required: true}
    ready: {position: 2, required: true}
    close: {position: 3, required: true}
- of: [Grasper]
  names: [propose]
- of: [Grasper.propose()]
  fields:
    body: {position: 1, required: true}
    hand: {position: 2, required: true}
- of: [Hand]
  names: [boxes, closed, rest]
- of: [Hand.boxes()]
  fields:
    command: {position: 1, required: true}
- of: [InputError]
  names: [Exception, SofarError]
- of: [Intrinsics()]
  fields:
    width: {position: 0, required: true}
    height: {position: 1, required: true}
    fx: {position: 2, required: true}
    fy: {position: 3, required: true}
    cx: {position: 4, required: true}
    cy: {position: 5, required: true}
- of: [Lidar]
  names: [scan]
- of: [Lidar.scan()]
- of: [Limits()]
  fields:
    lower_m: {position: 0}
    upper_m: {position: 1}
    speed_share: {default: 1.0, position: 2}
    tool_speed_m_s: {default: .inf, position: 3}
- of: [Motion()]
  fields:
    text: {position: 0, required: true}
    kind: {default: move, position: 1}
    path: {position: 2}
    ghost: {position: 3}
    duration_s: {position: 4}
    postures: {position: 5}
- of: [OrientationModel]
  names: [predict]
- of: [OrientationModel.predict()]
  names: [colors, name]
  fields:
    points: {position: 1, required: true}
    phrases: {position: 2, required: true}
- of: [ParallelJaw()]
  fields:
    max_width_m: {position: 0, required: true}
    finger: {position: 1, required: true}
    body: {position: 2, required: true}
- of: [Proposal()]
  fields:
    id: {position: 0, required: true}
    pictures: {position: 1, required: true}
    points: {position: 2, required: true}
    frame: {position: 3}
- of: [Robot()]
  fields:
    name: {position: 0, required: true}
    cameras: {position: 1, required: true}
    clock: {position: 2, required: true}
    workspace: {position: 3, required: true}
    arm: {position: 4}
    effector: {position: 5}
    base: {position: 6}
    close: {position: 7}
    lidar: {position: 8}
    limits: {position: 9}
    simulation: {position: 10}
    address: {position: 11}
- of: [RobotModel()]
  fields:
    name: {position: 0, required: true}
    make_spec: {position: 1, required: true}
    home: {position: 2, required: true}
    max_speed: {position: 3, required: true}
    max_acceleration: {position: 4, required: true}
    hand: {position: 5, required: true}
    free_elbow: {default: false, position: 6}
    easy_range: {position: 7}
- of: [RunResult]
  names: [answer, failed_stage, plan, resumable, to_dict, unit, value]
- of: [RunResult()]
  fields:
    status: {position: 0, required: true}
    message: {position: 1, required: true}
    attempts: {position: 2, required: true}
    model_turns: {position: 3, required: true}
    tool_calls: {position: 4, required: true}
    seconds: {position: 5, required: true}
    planner: {position: 6, required: true}
    failed_stage: {position: 7}
    goals: {position: 8}
    tokens: {position: 9}
    answer: {position: 10}
    value: {position: 11}
    unit: {position: 12}
    measurements: {position: 13}
    plan: {position: 14}
    resumable: {default: false, position: 15}
    steps: {position: 16}
- of: [RunResult.to_dict()]
- of: [SofarError]
  names: [Exception]
- of: [SuctionCup()]
  fields:
    radius_m: {position: 0, required: true}
    force_n: {position: 1, required: true}
    body: {position: 2, required: true}
- of: [TaskError]
  names: [Exception, SofarError]
- of: [Tool()]
  fields:
    name: {position: 0, required: true}
    description: {position: 1, required: true}
    arguments: {position: 2, required: true}
    result: {position: 3, required: true}
    run: {position: 4, required: true}
    ports: {position: 5}
    moves: {default: false, position: 6}
    plans: {default: false, position: 7}
    asks: {default: false, position: 8}
- of: [Trajectory()]
  fields:
    times: {position: 0, required: true}
    joints: {position: 1, required: true}
- of: [Workspace()]
  fields:
    x_m: {position: 0, required: true}
    y_m: {position: 1, required: true}
    table_z_m: {default: 0.0, position: 2}
    height_m: {default: 0.6, position: 3}
    table_from_x_m: {position: 4}
- of: [sofar_agent.__all__]
  names: [Agent, Conversation, Event, InputError, Motion, RunResult, SofarError, TaskError]
- of: [sofar_agent.perception.orientation.loading.load_orientation_model()]
  fields:
    checkpoint: {position: 0}
    device: {default: auto}
    text_encoder: {default: sentence-transformers/all-MiniLM-L6-v2}
    raw: {default: false}
- of: [sofar_agent.plugins.Toolbox.call()]
  fields:
    name: {position: 1, required: true}
    arguments: {position: 2, required: true}
- of: [sofar_agent.plugins.__all__]
  names: [Arm, Base, Body, Camera, Clock, Detector, Direction, EffectorCommand, EffectorState, EndEffector,
    Frame, Grasp, Grasper, Hand, Intrinsics, LeapHand, Lidar, Limits, OrientationModel, ParallelJaw,
    Proposal, Robot, RobotModel, SuctionCup, Tool, Toolbox, Trajectory, Workspace]
