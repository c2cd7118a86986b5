"""The quickest way along a curve within limits of joint speed and acceleration.

This is TOPP-RA (Pham and Pham, 2018). With `x` the squared speed along the curve and `u` the acceleration,
each limit is linear in both, so its small linear programs are solved in closed form.
"""

import numpy as np

from sofar_agent.spatial.poses import Array

TINY = 1e-9


def quickest_speeds(
    grid: Array, slopes: Array, bends: Array, max_speed: Array, max_acceleration: Array
) -> Array:
    """The speed along a curve at each of its (N,) rising parameters `grid`, from rest to rest.

    `slopes` and `bends` are (N, J): the joints' first and second derivatives by the parameter.
    """
    doubled = 2 * np.diff(grid)
    # A joint's acceleration is `slope * u + bend * x`. It is limited at both ends of each span.
    by_u = np.hstack([slopes[:-1], slopes[1:] + doubled[:, None] * bends[1:]])
    by_u = np.where(np.abs(by_u) < TINY, TINY, by_u)
    # So each limit keeps `u` within `room` of `drift * x`.
    drifts, rooms = -np.hstack([bends[:-1], bends[1:]]) / by_u, np.tile(max_acceleration, 2) / np.abs(by_u)

    # The greatest `x` at which no joint is too quick, and all the limits on `u` still overlap.
    most = np.min((max_speed / np.maximum(np.abs(slopes), TINY)) ** 2, axis=1)
    apart = np.maximum(np.abs(drifts[:, :, None] - drifts[:, None]), TINY)
    most[:-1] = np.minimum(most[:-1], np.min((rooms[:, :, None] + rooms[:, None]) / apart, axis=(1, 2)))

    # The next point's `x` lies within `reaches` of `growths * x`.
    growths, reaches = 1 + doubled[:, None] * drifts, doubled[:, None] * rooms
    most[-1] = 0
    for index in reversed(range(len(doubled))):
        # Half of what a shrinking `x` allows, since all of it would leave the next point at a standstill.
        allowed = np.where(growths[index] > 0, most[index + 1] + reaches[index], reaches[index] / 2)
        most[index] = min(most[index], np.min(allowed / np.maximum(np.abs(growths[index]), TINY)))
    squares = np.zeros(len(grid))
    for index in range(len(doubled)):
        squares[index + 1] = min(most[index + 1], np.min(growths[index] * squares[index] + reaches[index]))
    return np.sqrt(squares)
