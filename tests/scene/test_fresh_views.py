from support import can_and_box, oracle_agent, thing

from sofar_agent.sim import truth


def test_a_view_from_before_a_neighbour_left_is_not_used_for_a_close_up():
    agent = oracle_agent([*can_and_box(), thing("apple", 0.45, 0.23)], cameras="front")
    cell = agent._cell
    cell.observer.look()
    before = cell.scene.overview
    truth.knock(agent.robot.clock, "apple", [0, 1.0, 0])
    agent.robot.clock.sleep(0.2)
    cell.observer.look()
    assert cell.scene.track(2).frames[0] is before
    assert before not in cell.scene.fresh_views(2) and before in cell.scene.fresh_views(1)
