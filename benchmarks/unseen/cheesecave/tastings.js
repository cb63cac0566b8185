import { api, byId, onSubmit, tableRow } from "./common.js";

async function refresh() {
  const { tastings } = await api("tastings");
  const rows = tastings.map(({ cheese, average, grade }) => tableRow([cheese, average.toFixed(1), grade]));
  byId("rows").replaceChildren(...rows);
}

onSubmit(byId("tasting-form"), (values) => api("tastings", values), refresh);
refresh();
