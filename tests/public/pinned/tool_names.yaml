- of: [go2]
  names: [navigate_to]
- of: [go2, panda]
  names: [answer, ask_user, build_scene_graph, detect_objects, measure, plan_subtasks,
    predict_semantic_orientation, remember, report_problem, segment]
- of: [panda]
  names: [arrange, articulate, compute_transform, execute_motion, grasp, plan_motion, recall,
    verify_success]
