// Draws the 3D view's shapes with WebGL 2: coloured points for what was seen, and flat triangles for the robot.

const BACKGROUND = [0.42, 0.46, 0.51, 1];
const VERTEX_SHADER = `#version 300 es
  uniform mat4 projection, pose;
  uniform float pointPx; // A point's width at 1 m.
  layout(location = 0) in vec3 position;
  layout(location = 1) in vec3 color;
  out vec3 world, tint;
  void main() {
    world = (pose * vec4(position, 1)).xyz;
    tint = color;
    gl_Position = projection * vec4(world, 1);
    gl_PointSize = max(pointPx / gl_Position.w, 1.5);
  }`;
const FRAGMENT_SHADER = `#version 300 es
  precision highp float;
  uniform float pointPx;
  in vec3 world, tint;
  out vec4 pixel;
  void main() {
    vec3 normal = normalize(cross(dFdx(world), dFdy(world)));
    float light = pointPx > 0.0 ? 1.0 : 0.72 + 0.28 * dot(normal, normalize(vec3(0.5, 0.3, 1)));
    pixel = vec4(tint * light, 1);
  }`;

export class Renderer {
  #shapes = new Map();
  #uploaded = new Map();
  #gl;
  #program;

  constructor(canvas) {
    this.canvas = canvas;
    canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
    canvas.addEventListener("webglcontextrestored", () => {
      this.#uploaded.clear();
      this.#program = undefined;
    });
  }

  /** Add, replace or, with null, remove a shape (see scene.py). */
  set(name, shape) {
    for (const buffer of this.#uploaded.get(name)?.buffers ?? []) this.#gl.deleteBuffer(buffer);
    this.#uploaded.delete(name);
    if (shape) this.#shapes.set(name, shape);
    else this.#shapes.delete(name);
  }

  /** Returns false if the browser cannot. WebGL is started only now, as many never open this view. */
  draw(projection, focal, poses) {
    const gl = (this.#gl ??= this.canvas.getContext("webgl2"));
    if (!gl || gl.isContextLost()) return false;
    this.#program ??= linkedProgram(gl);
    const [width, height] = [this.canvas.clientWidth, this.canvas.clientHeight].map((px) =>
      Math.round(px * devicePixelRatio),
    );
    if (this.canvas.width !== width || this.canvas.height !== height)
      Object.assign(this.canvas, { width, height });
    const uniform = (name) => gl.getUniformLocation(this.#program, name);
    gl.viewport(0, 0, width, height);
    gl.enable(gl.DEPTH_TEST);
    gl.clearColor(...BACKGROUND);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.uniformMatrix4fv(uniform("projection"), false, projection.toFloat32Array());
    for (const [name, shape] of this.#shapes) {
      if (!this.#uploaded.has(name)) this.#uploaded.set(name, upload(gl, shape));
      const { buffers, count } = this.#uploaded.get(name);
      gl.bindBuffer(gl.ARRAY_BUFFER, buffers[0]);
      gl.vertexAttribPointer(0, 3, gl.FLOAT, false, 0, 0);
      gl.bindBuffer(gl.ARRAY_BUFFER, buffers[1]);
      gl.vertexAttribPointer(1, 3, gl.UNSIGNED_BYTE, true, 0, 0);
      gl.uniformMatrix4fv(uniform("pose"), false, new DOMMatrix(poses[name]).toFloat32Array());
      gl.uniform1f(uniform("pointPx"), ((shape.point_m ?? 0) * focal * height) / 2);
      gl.drawArrays(shape.point_m ? gl.POINTS : gl.TRIANGLES, 0, count);
    }
    return true;
  }
}

function linkedProgram(gl) {
  const program = gl.createProgram();
  for (const [kind, source] of [
    [gl.VERTEX_SHADER, VERTEX_SHADER],
    [gl.FRAGMENT_SHADER, FRAGMENT_SHADER],
  ]) {
    const shader = gl.createShader(kind);
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  gl.useProgram(program);
  gl.enableVertexAttribArray(0);
  gl.enableVertexAttribArray(1);
  return program;
}

function upload(gl, shape) {
  const [points, colors] = [shape.points, shape.colors].map((text) =>
    Uint8Array.from(atob(text), (c) => c.charCodeAt(0)),
  );
  const buffers = [points, colors].map((bytes) => {
    const buffer = gl.createBuffer();
    gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
    gl.bufferData(gl.ARRAY_BUFFER, bytes, gl.STATIC_DRAW);
    return buffer;
  });
  return { buffers, count: colors.length / 3 };
}
