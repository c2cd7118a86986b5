"""Kitchen gadgets and things from the pantry."""

from sofar_agent.sim.generators.kit import *


def peeler(d: Draw) -> Design:
    half, reach = d(0.025, 0.034), d(0.04, 0.06)
    parts = [grip(d, d(0.075, 0.115), d(0.01, 0.016), d(0.4, 1)).at(x=0.004)]
    if d.chance(0.5):
        parts += sweep([(0, 0, 0), (0.35 * reach, half, 0), (reach, half, 0)], d(0.003, 0.006)).pair()
        blade = cuboid(0.009, 2 * half, 0.002).at(x=reach - 0.005)
    else:
        blade = bar([(0, 0.006, 0.003), (1.3 * reach, 0.006, 0.003), (1.55 * reach, 0.001, 0.001)], power=3)
    labels = {AHEAD: "blade, head, peel", BEHIND: "handle, grip"}
    return Design("peeler", [*coloured(d.colour(), *parts), blade.painted(STEEL)], labels, 1200)


def pizza_cutter(d: Draw) -> Design:
    r = d(0.028, 0.05)
    wheel = lathe([(-0.0015, 0.85 * r), (0, r), (0.0015, 0.85 * r)]).at(x=r + 0.012)
    parts = coloured(STEEL, wheel, block((-0.003, r + 0.018), 0.014, (-0.004, 0.004), 0.3))
    parts.append(grip(d, d(0.1, 0.13), d(0.011, 0.016), 0.8).painted(BLACK))
    return Design("pizza cutter", parts, {AHEAD: "blade, head, cut", BEHIND: "handle, grip"}, 1800)


def rolling_pin(d: Draw) -> Design:
    r, half = d(0.02, 0.033), d(0.1, 0.15)
    handle = grip(d, d(0.07, 0.11), r * d(0.4, 0.55)).at(x=0.002 - half)
    parts = [bar([(-half, r, r), (half, r, r)]), handle, handle.scaled(-1, 1, 1)]
    return Design("rolling pin", coloured(WOOD, *parts), {AHEAD + BEHIND: "handle, handles"})


def strainer(d: Draw) -> Design:
    r = d(0.04, 0.1)
    h = r * d(0.6, 0.95)
    parts = coloured(STEEL, vessel([(0, 0.2 * r), (0.25 * h, 0.85 * r), (h, r)], 0.0015, smooth=True))
    parts += coloured(STEEL, arc(r, r, 0.003).at(z=h).detail(), arc(0.025, 0.018, 0.002, -90, 90).at(r, 0, h))
    parts.append(grip(d, d(0.12, 0.2), d(0.009, 0.014), 0.5).at(0.002 - r, 0, h).painted(BLACK))
    return Design(d.style("strainer", "sieve"), parts, {**OPEN, BEHIND: "handle, grip"}, 1500)


def shaker(d: Draw) -> Design:
    r, h = d(0.018, 0.03), d(3, 6)
    top, waist = d(0.6, 0.9), d(0.6, 1)
    body = lathe([(0, 0.95), (0.08 * h, 1), (0.45 * h, waist), (0.8 * h, top)], power=d.style(2, 2, 5))
    cap = lathe([(0.8 * h, 1.08 * top), (0.95 * h, 1.08 * top), (h, 0.6 * top), (h, 0.05)], smooth=True)
    parts = resized(r, body.painted(WHITE), cap.painted(STEEL))
    name = d.style("salt shaker", "pepper shaker", "pepper mill")
    return Design(name, parts, {UP: "top, cap, pour out", DOWN: "bottom"}, 900)


def canister(d: Draw) -> Design:
    r = d(0.03, 0.065, 0.031)
    h, lid, proud = r * d(2, 6.5), d(0.008, 0.025), d(0.0012, 0.003)
    body = lathe([(0.004, 0.92 * r), (0, 0.95 * r), (0, r), (h, r)]).convex().painted(STEEL)
    parts = [body, sleeve(d, "CHIPS", r, 0.003, h - lid), disc(r + proud, lid, sides=24).at(z=h - 0.8 * lid)]
    name = d.style("chips can", "coffee can", "canister")
    return Design(name, parts, {UP: "top, lid", DOWN: "bottom", UP + DOWN: "flat end"}, 400, PRINTED)


def flask(d: Draw) -> Design:
    r = d(0.027, 0.045, 0.031)
    h, neck, cap = r * d(3.5, 6.5), r * d(0.55, 0.9), d(0.018, 0.04)
    foot, waist = d(0.8, 1), d.style(1, d(0.8, 0.95))
    rows = [
        (0, 0.85 * foot),
        (0.03, foot),
        (0.45, 1),
        (0.62, waist),
        (0.78, 1),
        (0.92, 1),
        (1, 0.95 * neck / r),
    ]
    top = [lathe([(h, neck), (h + 0.85 * cap, neck), (h + cap, 0.8 * neck)], sides=16)]
    style = d.style("sports bottle", "water bottle", "thermos", "baby bottle")
    if style == "water bottle":
        top.append(hoop(0.7 * neck, 0.025, 0.004).at(z=h + cap - 0.002))
    elif style != "thermos":
        teat = [(0, 0.6 * neck), (0.012, 0.3 * neck), (d(0.02, 0.035), 0.25 * neck)]
        top.append(lathe(teat, sides=12).at(z=h + cap))
    parts = [lathe([(z * h, g * r) for z, g in rows]).painted(d.colour()), *coloured(BLACK, *top)]
    return Design(d.style(style, "bottle"), parts, {**CAPPED, UP: CAPPED[UP] + ", lid, drink"}, 500)


def snack_bag(d: Draw) -> Design:
    half, standing = d(0.05, 0.11), d.chance(0.5)
    h, puff = half * d(2.3, 3.2), half * d(0.25, 0.55)
    foot = [(0, 0.85 * half, 0.9 * puff)] if standing else [(0, half, 0.001), (0.06 * h, half, 0.002)]
    rows = [*foot, (0.25 * h, 0.9 * half, puff), (0.6 * h, 0.92 * half, puff * (0.7 if standing else 1))]
    rows += [(0.92 * h, half, 0.002), (h, half, 0.001)]
    body = bar(rows, power=2.3, smooth=True).turned("y", -90).painted(d.colour())
    ends = STANDING if standing else {UP + DOWN: "top, bottom"}
    name = d.style("pouch", "coffee bag", "bag") if standing else d.style("bag of chips", "snack bag")
    return Design(name, [body], {**ends, AHEAD + BEHIND: "largest face"}, 200)


def teacup(d: Draw) -> Design:
    r = d(0.035, 0.058)
    h, foot, belly = r * d(1.1, 2.1), r * d(0.45, 0.95), r * d(0.88, 1.05)
    rim, wall = d(1, 1.1), d(0.002, 0.005)
    profile = [(0, foot), (0.1 * h, (foot + belly) / 2), (0.35 * h, belly), (0.92 * h, r), (h, r * rim)]
    ends = (0.33 * h, belly - wall / 2), (0.82 * h, r - wall / 2)
    parts = coloured(d.any(WHITE, *BRIGHT), vessel(profile, wall), side_handle(d, *ends, r * d(0.45, 0.9)))
    return Design(d.style("teacup", "mug", "cup"), parts, {**OPEN, BEHIND: "handle"}, CERAMIC_KG_M3)


def carafe(d: Draw) -> Design:
    """A tall jug with nearly straight walls, a big handle and a slight lip."""
    r = d(0.045, 0.075)
    h, foot, beak, start = r * d(2.5, 4.2), r * d(0.72, 1.15), d(0.06, 0.35), d(0.7, 0.92)
    body = vessel([(0, 0.88 * foot), (0.04 * h, foot), (start * h, r), (h, r * d(1, 1.06))], d(0.002, 0.004))
    low = d(0.2, 0.5)
    handle = side_handle(
        d, (low * h, foot + (r - foot) * low / start), (h * d(0.85, 0.93), r), r * d(0.55, 0.95)
    )
    parts, lidded = [with_lip(body, r, h, beak, start, 0.35), handle], d.chance(0.3)
    if lidded:
        parts.append(
            lathe([(h - 0.004, r), (h + 0.008, r), (h + 0.012, 0.25 * r), (h + d(0.015, 0.035), 0.25 * r)])
        )
    labels = {
        UP: "top, lid" if lidded else "top, opening",
        DOWN: "bottom",
        AHEAD: "spout, pour out",
        BEHIND: "handle",
    }
    narrow = d.style(1, d(0.75, 1))
    parts = [p.scaled(1, narrow, 1) for p in coloured(d.colour(), *parts)]
    return Design(d.style("pitcher", "water jug", "carafe"), parts, labels, 1000)


def mushroom(d: Draw) -> Design:
    stalk, h, dome = d(0.25, 0.5), d(0.5, 1.6), d(0.5, 0.9)
    cap = lathe(
        [(h, 0.1), (h - 0.1, 1.05), (h + 0.6 * dome, 0.95), (h + dome, 0.4), (h + dome, 0.03)], smooth=True
    )
    parts = [
        cap.convex().painted(d.any(BROWN, WOOD)),
        lathe([(0, 1.15 * stalk), (h + 0.1, stalk)]).painted(WHITE),
    ]
    return Design("mushroom", resized(d(0.018, 0.035), *parts), {UP: "top, cap", DOWN: "bottom, stem"}, 500)
