import L from "leaflet";
import "leaflet/dist/leaflet.css";
import { app, crossOrigin, files, loaded, photo, tag, until } from "./shared.js";

let map, tiles;

const settled = () =>
  until(
    () =>
      !tiles.isLoading() &&
      [...app.querySelectorAll(".leaflet-tile")].every((tile) => tile.style.opacity === "1"),
  );

export async function start() {
  app.style.cssText = "width: 600px; height: 500px";
  map = L.map(app).setView([0, 0], 4);
  tiles = L.tileLayer(`${files}/tile.jpg?{z}{x}{y}`, { crossOrigin }).addTo(map);
  L.circle([-5, 5], { radius: 300_000 }).addTo(map);
  await settled();
}

export async function use() {
  map.panBy([200, 0], { animate: false });
  L.popup([-8, 18], { content: tag(photo), autoPan: false }).openOn(map);
  await settled();
  await loaded();
}
