- of: [an error, ask, cell check, cell new, chat, data dialogues, data label --estimate, data orientation,
    doctor, eval boxes, eval orientation, orient, perceive, run, run --image, script, script --check]
  names: [schema_version]
- of: [an error, ask, cell check, cell new, chat, data dialogues, data label --estimate, data orientation,
    doctor, run, run --image, script, script --check]
  names: [status]
- of: [an error, ask, chat, doctor, run, run --image, script, script --check]
  names: [message]
- of: [ask]
  names: ['measurements[].id', 'measurements[].text', 'measurements[].unit', 'measurements[].value']
- of: [ask, chat, run, run --image, script]
  names: [run_dir, tokens, tokens.input, tokens.output]
- of: [ask, chat, run, script]
  names: [truth, truth.*, truth.*.end, truth.*.end.position, truth.*.end.quat_xyzw, truth.*.start,
    truth.*.start.position, truth.*.start.quat_xyzw]
- of: [ask, perceive, run, run --image, script]
  names: [seconds]
- of: [ask, run, run --image, script]
  names: [answer, attempts, failed_stage, goals, measurements, model_turns, plan, planner, report,
    resumable, tool_calls, unit, value]
- of: [ask, run, run --image, script, script --check]
  names: [steps]
- of: [cell check]
  names: [cameras, cameras.eye, cameras.eye.depth_share, cameras.eye.table_z_m, effector_joints, faults,
    joints, tool_position]
- of: [cell new]
  names: [files]
- of: [chat]
  names: [turns, 'turns[].answer', 'turns[].attempts', 'turns[].failed_stage', 'turns[].goals',
    'turns[].measurements', 'turns[].measurements[].id', 'turns[].measurements[].text',
    'turns[].measurements[].unit', 'turns[].measurements[].value', 'turns[].message',
    'turns[].model_turns', 'turns[].plan', 'turns[].planner', 'turns[].resumable', 'turns[].seconds',
    'turns[].status', 'turns[].steps', 'turns[].text', 'turns[].tokens', 'turns[].tokens.input',
    'turns[].tokens.output', 'turns[].tool_calls', 'turns[].unit', 'turns[].value']
- of: [data dialogues]
  names: [count, held_out, held_out_count, rows]
- of: [data label --estimate]
  names: [estimate, estimate.cost, estimate.input_tokens, estimate.meshes, estimate.output_tokens,
    estimate.requests]
- of: [data orientation]
  names: [folder, views]
- of: [data orientation, perceive]
  names: [objects]
- of: [doctor]
  names: [checks, 'checks[].detail', 'checks[].fix', 'checks[].name', 'checks[].status']
- of: [eval boxes]
  names: ['episodes[].box_xyxy', 'episodes[].fault', 'episodes[].found_xyxy', 'episodes[].image',
    'episodes[].iou', 'episodes[].phrase', 'episodes[].seconds', 'episodes[].success', metrics.episodes,
    metrics.failures, metrics.interval, metrics.successes, settings.detector, settings.labels,
    settings.min_iou, settings.name, settings.planner, settings.preset]
- of: [eval boxes, eval orientation]
  names: [episodes, metrics, metrics.success, settings]
- of: [eval orientation]
  names: ['episodes[].answers', 'episodes[].answers[].condition', 'episodes[].answers[].confidence',
    'episodes[].answers[].error_deg', 'episodes[].answers[].false_equivalent',
    'episodes[].answers[].family', 'episodes[].answers[].paraphrase_of', 'episodes[].answers[].phrase',
    'episodes[].answers[].sure', 'episodes[].answers[].trained', 'episodes[].name', metrics.conditions,
    metrics.conditions.rotate, metrics.conditions.rotate.all, metrics.conditions.rotate.all.answers,
    metrics.conditions.rotate.all.calibration_error, metrics.conditions.rotate.all.right_when_sure,
    metrics.conditions.rotate.all.sure, metrics.conditions.rotate.all.sure_and_within_15,
    metrics.conditions.rotate.all.sure_and_within_30, metrics.conditions.rotate.all.sure_and_within_45,
    metrics.conditions.rotate.all.sure_and_within_5, metrics.conditions.rotate.all.sure_and_wrong,
    metrics.conditions.rotate.all.sure_with_false_equivalent, metrics.conditions.rotate.all.within_15,
    metrics.conditions.rotate.all.within_30, metrics.conditions.rotate.all.within_45,
    metrics.conditions.rotate.all.within_5, metrics.conditions.rotate.trained,
    metrics.conditions.rotate.trained.answers, metrics.conditions.rotate.trained.calibration_error,
    metrics.conditions.rotate.trained.right_when_sure, metrics.conditions.rotate.trained.sure,
    metrics.conditions.rotate.trained.sure_and_within_15,
    metrics.conditions.rotate.trained.sure_and_within_30,
    metrics.conditions.rotate.trained.sure_and_within_45,
    metrics.conditions.rotate.trained.sure_and_within_5, metrics.conditions.rotate.trained.sure_and_wrong,
    metrics.conditions.rotate.trained.sure_with_false_equivalent,
    metrics.conditions.rotate.trained.within_15, metrics.conditions.rotate.trained.within_30,
    metrics.conditions.rotate.trained.within_45, metrics.conditions.rotate.trained.within_5,
    metrics.overall, metrics.overall.answers, metrics.overall.calibration_error,
    metrics.overall.right_when_sure, metrics.overall.sure, metrics.overall.sure_and_within_15,
    metrics.overall.sure_and_within_30, metrics.overall.sure_and_within_45,
    metrics.overall.sure_and_within_5, metrics.overall.sure_and_wrong,
    metrics.overall.sure_with_false_equivalent, metrics.overall.within_15, metrics.overall.within_30,
    metrics.overall.within_45, metrics.overall.within_5, settings.checkpoint, settings.conditions,
    settings.episodes, settings.names, settings.objects, settings.seed]
- of: [orient]
  names: [directions, directions.*, directions.*.confidence, directions.*.equivalents, directions.*.sure,
    directions.*.vector]
- of: [orient, perceive]
  names: [picture]
- of: [perceive]
  names: [ambiguous, camera_height_m, cloud, edges, 'edges[].inside', 'edges[].on', 'edges[].size_ratio',
    'edges[].source', 'edges[].target', 'edges[].translation', has_lengths, missing, notes,
    'objects[].bottom_m', 'objects[].box_xyxy', 'objects[].center', 'objects[].directions',
    'objects[].directions.*', 'objects[].directions.*.confidence', 'objects[].directions.*.sure',
    'objects[].directions.*.vector', 'objects[].id', 'objects[].median', 'objects[].phrase',
    'objects[].size', 'objects[].top_m', scene_graph, supports, 'supports[].center', 'supports[].height_m',
    'supports[].size', unsure, up]
- of: [perceive, run --image]
  names: [frame]
- of: [run]
  names: ['goals[].checks[].final', 'goals[].checks[].measured', 'goals[].checks[].ok',
    'goals[].checks[].part', 'goals[].checks[].unit', 'goals[].checks[].wanted']
- of: [run, run --image]
  names: ['goals[].attempts', 'goals[].binds', 'goals[].checks', 'goals[].met', 'goals[].text']
- of: [run --image]
  names: [grasps, note, object_id, plan.frame, plan.grasps, plan.note, plan.object_id, plan.start_center,
    plan.target_pose, plan.target_pose.position, plan.target_pose.quat_xyzw, plan.transform, start_center,
    target_pose, target_pose.position, target_pose.quat_xyzw, transform]
- of: [script]
  names: ['steps[].answer', 'steps[].message', 'steps[].status', 'steps[].unit', 'steps[].value']
- of: [script, script --check]
  names: ['steps[].line', 'steps[].text']
- of: [script --check]
  names: [scene, 'steps[].ask']
