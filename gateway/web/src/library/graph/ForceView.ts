import { type D3DragEvent, drag } from "d3-drag";
import { forceLink, forceManyBody, forceSimulation, forceX, forceY } from "d3-force";
import { pointer, select } from "d3-selection";
import { type D3ZoomEvent, zoom, zoomIdentity } from "d3-zoom";
import type { Edge, Entity, Network } from "./model";
import { paint } from "./paint";

type Drag = D3DragEvent<HTMLCanvasElement, unknown, { entity: Entity }>;

/** A force-directed graph on a canvas, which can be panned, zoomed and dragged. */
export class ForceView {
  private network: Network = { entities: [], edges: [] };
  private chosen?: string;
  private view = zoomIdentity;
  /** The view keeps the whole graph in sight until the user takes over. */
  private following = true;
  private frame = 0;
  private readonly zoom = zoom<HTMLCanvasElement, unknown>().scaleExtent([0.03, 6]);
  private readonly resizing = new ResizeObserver(() => this.resize());
  private readonly links = forceLink<Entity, Edge>().distance(60);
  private readonly simulation = forceSimulation<Entity>()
    // A coarse approximation of distant nodes keeps a step for thousands within one frame.
    .force("charge", forceManyBody().strength(-170).theta(1.5))
    .force("links", this.links)
    .force("x", forceX().strength(0.06))
    .force("y", forceY().strength(0.09))
    .alphaDecay(0.035)
    .on("tick", () => this.redraw());

  constructor(
    private readonly canvas: HTMLCanvasElement,
    onChoose: (name?: string) => void,
  ) {
    this.zoom.on("zoom", ({ transform, sourceEvent }: D3ZoomEvent<HTMLCanvasElement, unknown>) => {
      this.view = transform;
      if (sourceEvent) this.following = false;
      if (!this.following) this.redraw();
    });
    select(canvas)
      .call(this.dragging())
      .call(this.zoom)
      .on("click", (event) => onChoose(this.entityAt(pointer(event))?.name))
      .on("mousemove", (event) => {
        canvas.style.cursor = this.entityAt(pointer(event)) ? "pointer" : "grab";
      });
    this.resizing.observe(canvas);
  }

  show(network: Network): void {
    const earlier = new Map(this.network.entities.map((entity) => [entity.name, entity]));
    for (const entity of network.entities) {
      const { x, y } = earlier.get(entity.name) ?? entity;
      Object.assign(entity, { x, y });
    }
    this.network = network;
    this.links.links([]);
    this.simulation.nodes(network.entities);
    this.links.links(network.edges);
    this.simulation.alpha(earlier.size ? 0.4 : 1).restart();
  }

  choose(name?: string): void {
    this.chosen = name;
    this.redraw();
  }

  zoomBy(factor: number): void {
    this.following = false;
    this.zoom.scaleBy(select(this.canvas), factor);
  }

  fit(): void {
    this.following = true;
    this.redraw();
  }

  close(): void {
    this.simulation.stop();
    this.resizing.disconnect();
    cancelAnimationFrame(this.frame);
  }

  private dragging() {
    return drag<HTMLCanvasElement, unknown, { entity: Entity } | undefined>()
      .container(this.canvas)
      .clickDistance(4)
      .subject(({ x, y }: Drag) => {
        const entity = this.entityAt([x, y]);
        return entity && { entity, x, y };
      })
      .on("drag", ({ subject: { entity }, x, y }: Drag) => {
        this.following = false;
        [entity.fx, entity.fy] = this.view.invert([x, y]);
        this.simulation.alpha(0.15).restart();
      });
  }

  private entityAt(point: [number, number]): Entity | undefined {
    return this.simulation.find(...this.view.invert(point), 18 / this.view.k);
  }

  private resize(): void {
    this.canvas.width = this.canvas.clientWidth * devicePixelRatio;
    this.canvas.height = this.canvas.clientHeight * devicePixelRatio;
    this.redraw();
  }

  private redraw(): void {
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      if (this.following) this.zoom.transform(select(this.canvas), this.wholeView());
      paint(this.canvas, { ...this.network, view: this.view, chosen: this.chosen });
    });
  }

  private wholeView() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const reach = (axis: "x" | "y") =>
      this.network.entities.reduce((most, entity) => Math.max(most, Math.abs(entity[axis])), 1);
    const scale = Math.min((width / 2 - 50) / reach("x"), (height / 2 - 36) / reach("y"), 1.8);
    return zoomIdentity.translate(width / 2, height / 2).scale(Math.max(scale, 0.03));
  }
}
