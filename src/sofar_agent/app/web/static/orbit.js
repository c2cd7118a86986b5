// The 3D view's camera, which circles a point. The world's z is up. Angles are in degrees, as DOMMatrix has them.

const FOCAL = 1 / Math.tan((25 * Math.PI) / 180);
const DEGREES_PER_PX = 0.35;
const KEY_PX = 25;
const KEY_ZOOM = 1.15;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ZOOMS = { "+": 1 / KEY_ZOOM, "=": 1 / KEY_ZOOM, "-": KEY_ZOOM };

export class Orbit {
  #target = [0, 0, 0];
  #azimuth = 0;
  #elevation = 30;
  #distance = 1;
  #pointers = new Map();

  /** A drag turns it, and slides it with Shift, the right button or two fingers. The wheel or a pinch zooms. */
  constructor(canvas, onChange) {
    this.canvas = canvas;
    this.onChange = onChange;
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.#pointers.set(event.pointerId, event);
    };
    canvas.onlostpointercapture = (event) => this.#pointers.delete(event.pointerId);
    canvas.onpointermove = (event) => this.#pointers.has(event.pointerId) && this.#drag(event);
    canvas.onwheel = (event) => {
      event.preventDefault();
      this.#zoom(Math.exp(event.deltaY / 800));
    };
    canvas.onkeydown = (event) => {
      const step = ARROWS[event.key]?.map((sign) => sign * KEY_PX);
      if (step && event.shiftKey) this.#slide(...step);
      else if (step) this.#turn(...step);
      else if (ZOOMS[event.key] && !event.ctrlKey && !event.metaKey) this.#zoom(ZOOMS[event.key]);
    };
  }

  lookFrom(eye, target) {
    const [x, y, z] = eye.map((value, axis) => value - target[axis]);
    this.#target = target;
    this.#distance = Math.hypot(x, y, z);
    this.#azimuth = (Math.atan2(y, x) * 180) / Math.PI;
    this.#elevation = (Math.asin(z / this.#distance) * 180) / Math.PI;
  }

  /** The projection from the world to clip space, and its focal length in half heights of the picture. */
  lens(aspect) {
    const focal = FOCAL * Math.min(aspect, 1);
    const near = this.#distance / 50;
    const perspective = new DOMMatrix([
      focal / aspect,
      0,
      0,
      0,
      0,
      focal,
      0,
      0,
      0,
      0,
      -1,
      -1,
      0,
      0,
      -2 * near,
      0,
    ]);
    const away = this.#target.map((value) => -value);
    return {
      projection: perspective
        .translate(0, 0, -this.#distance)
        .multiply(this.#rotation)
        .translate(...away),
      focal,
    };
  }

  get #rotation() {
    return new DOMMatrix()
      .rotateAxisAngle(1, 0, 0, this.#elevation - 90)
      .rotateAxisAngle(0, 0, 1, -90 - this.#azimuth);
  }

  #drag(event) {
    const before = this.#pointers.get(event.pointerId);
    const other = [...this.#pointers.values()].find((one) => one !== before);
    const [right, down] = [event.x - before.x, event.y - before.y];
    this.#pointers.set(event.pointerId, event);
    if (other) {
      const span = (one) => Math.hypot(one.x - other.x, one.y - other.y) || 1;
      this.#zoom(span(before) / span(event));
      this.#slide(right / 2, down / 2);
    } else if (event.shiftKey || event.buttons > 1) this.#slide(right, down);
    else this.#turn(right, down);
  }

  #turn(rightPx, downPx) {
    this.#azimuth -= rightPx * DEGREES_PER_PX;
    this.#elevation = Math.max(-10, Math.min(this.#elevation + downPx * DEGREES_PER_PX, 90));
    this.onChange();
  }

  #slide(rightPx, downPx) {
    const metresPerPx = (2 * this.#distance) / FOCAL / this.canvas.clientHeight;
    const { x, y, z } = this.#rotation.inverse().transformPoint({ x: -rightPx, y: downPx });
    this.#target = [x, y, z].map((px, axis) => this.#target[axis] + px * metresPerPx);
    this.onChange();
  }

  #zoom(factor) {
    this.#distance = Math.max(0.1, Math.min(this.#distance * factor, 50));
    this.onChange();
  }
}
