// The camera, the 3D view or the robot's last look, whichever is chosen, with the marks over the first two.

import { byId, setText } from "./dom.js";
import { Marks, project } from "./marks.js";
import { Orbit } from "./orbit.js";
import { Renderer } from "./renderer.js";

const CLICK_HINT = "Click an object, then call it “this”.";

export class Stage {
  #topics = { clicked: [] };
  #objects = new Map();
  #renderer = new Renderer(byId("space"));
  #orbit = new Orbit(byId("space"), () => this.#redraw());
  #marks;
  #isDue = false;

  /** `onClick` hears the id of an object that is clicked, and where, unless the click was on its name. */
  constructor(onClick) {
    this.#marks = new Marks(onClick);
    byId("views").onchange = () => this.#redraw();
    new ResizeObserver(() => this.#redraw()).observe(byId("screen"));
  }

  show(topic, value) {
    const wasAsking = this.#topics.status?.asking?.id;
    this.#topics[topic] = value;
    if (topic === "viewpoint" && value) this.#orbit.lookFrom(value.eye, value.target);
    if (topic === "status" && value?.asking && value.asking.id !== wasAsking) {
      queueMicrotask(() => this.#bringPlanIntoView());
    }
    if (topic !== "poses" || this.#view === "space") this.#redraw();
  }

  showObject(id, object) {
    if (object) this.#objects.set(id, object);
    else this.#objects.delete(id);
    this.#redraw();
  }

  showShape(name, shape) {
    this.#renderer.set(name, shape);
    this.#redraw();
  }

  get #view() {
    return byId("views").querySelector(":checked").value;
  }

  /** A camera that the robot carries seldom sees the robot's own path. */
  #bringPlanIntoView() {
    const { plan, camera } = this.#topics;
    if (!plan?.path.length || this.#view === "space") return;
    const projection = camera?.projection && new DOMMatrix(camera.projection);
    const seen = projection ? project(plan.path, projection, [1, 1]) : [];
    const inside = seen.filter((pixel) => pixel.every((share) => share >= 0 && share <= 1));
    const view = inside.length > plan.path.length / 2 ? "camera" : "space";
    byId("views").querySelector(`[value=${view}]`).checked = true;
    this.#redraw();
  }

  #redraw() {
    if (this.#isDue) return;
    this.#isDue = true;
    requestAnimationFrame(() => {
      this.#isDue = false;
      const view = this.#view;
      for (const id of ["camera", "space", "picture"]) byId(id).hidden = id !== view;
      byId("screen").classList.toggle("whole", view !== "camera");
      const caption =
        view === "camera" ? this.#drawCamera() : view === "space" ? this.#drawSpace() : this.#drawPicture();
      setText(byId("caption"), caption);
    });
  }

  // Each of these three returns its caption.

  #drawCamera() {
    const { image, aspect, projection, poses, fault } = this.#topics.camera ?? {};
    if (image) {
      byId("screen").style.setProperty("--aspect", aspect);
      if (byId("camera").src !== image) byId("camera").src = image;
    }
    this.#drawMarks(projection && new DOMMatrix(projection), poses);
    if (fault) return `This picture is not live. ${fault}`;
    const { status, clicked } = this.#topics;
    return this.#objects.size && status?.state === "ready" && !clicked.length ? CLICK_HINT : "";
  }

  #drawSpace() {
    const { clientWidth, clientHeight } = byId("space");
    const { projection, focal } = this.#orbit.lens(clientWidth / clientHeight);
    const poses = this.#topics.poses ?? {};
    const isDrawn = this.#renderer.draw(projection, focal, poses);
    this.#drawMarks(projection, poses);
    return isDrawn
      ? "What the robot believes. Drag to turn."
      : "This browser has no WebGL 2, so only outlines are drawn.";
  }

  #drawPicture() {
    const { picture } = this.#topics;
    byId("picture").hidden = !picture;
    if (picture) Object.assign(byId("picture"), { src: picture.image, alt: picture.caption });
    this.#drawMarks(null);
    return picture?.caption ?? "The pictures that the robot takes for a request appear here.";
  }

  #drawMarks(projection, poses) {
    const { plan, clicked } = this.#topics;
    if (projection) this.#marks.draw({ objects: this.#objects, plan, clicked, projection, poses });
    else this.#marks.draw({ objects: new Map(), clicked });
  }
}
