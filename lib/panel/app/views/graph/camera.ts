import type { RefObject } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Point } from './layout.ts';

const READABLE_ZOOM = 0.7;

interface Camera extends Point {
  zoom: number;
}

function cameraToFit(points: Point[], width: number, height: number): Camera {
  const extent = (values: number[]): [middle: number, length: number] => {
    const [least, most] = [Math.min(...values), Math.max(...values)];
    return [(least + most) / 2, most - least];
  };
  const [x, across] = extent(points.map((point) => point.x));
  const [y, down] = extent(points.map((point) => point.y));
  return { x, y, zoom: Math.min(1.15, width / (across + 190), height / (down + 110)) };
}

interface CameraControls {
  frame: RefObject<HTMLDivElement | null>;
  transform: string;
  zoomBy(factor: number): void;
  panBy(x: number, y: number): void;
  fit(): void;
  bringIntoView(point: Point): void;
}

export function useCamera(places: Map<string, Point>, selected: string): CameraControls {
  const frame = useRef<HTMLDivElement>(null);
  const [{ width, height }, setSize] = useState({ width: 800, height: 500 });
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => entry?.contentRect.width && setSize(entry.contentRect));
    if (frame.current) observer.observe(frame.current);
    return () => observer.disconnect();
  }, []);

  const [moved, setMoved] = useState<Camera | undefined>(undefined);
  useLayoutEffect(() => setMoved(undefined), [places]);
  const whole = cameraToFit([...places.values()], width, height);
  // A graph too large to read opens centred on the selected node. Selecting another node does not move it.
  const focus = useMemo(() => places.get(selected), [places]);
  const camera = moved ?? (whole.zoom < READABLE_ZOOM ? { ...whole, ...focus, zoom: READABLE_ZOOM } : whole);
  const zoomBy = (factor: number): void =>
    setMoved({ ...camera, zoom: Math.min(3, Math.max(0.1, camera.zoom * factor)) });
  const panBy = (x: number, y: number): void =>
    setMoved((last = camera) => ({ ...last, x: last.x + x / last.zoom, y: last.y + y / last.zoom }));

  function bringIntoView({ x, y }: Point): void {
    const isOutside =
      Math.abs(x - camera.x) * camera.zoom > width / 2 || Math.abs(y - camera.y) * camera.zoom > height / 2;
    if (isOutside) setMoved({ ...camera, x, y });
  }
  const transform = `translate(${width / 2} ${height / 2}) scale(${camera.zoom}) translate(${-camera.x} ${-camera.y})`;
  return { frame, transform, zoomBy, panBy, fit: () => setMoved(whole), bringIntoView };
}
