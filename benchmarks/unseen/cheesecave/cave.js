import { api, byId, element, onSubmit, showError, tableRow, toast } from "./common.js";

const tabs = [...document.querySelectorAll('[role="tab"]')];
const milks = [...byId("milks").children];
let view = "racks";
let culling = null;
let latestRequest = 0;

async function refresh() {
  const request = ++latestRequest;
  const { batches, count } = await api(`batches?${new URLSearchParams({ view, q: byId("filter").value })}`);
  if (request !== latestRequest) return;
  byId("count").textContent = `Showing ${count} ${count === 1 ? "batch" : "batches"}`;
  byId("rows").replaceChildren(...batches.map(batchRow));
}

function batchRow(batch) {
  const row = tableRow([batch.name, batch.milk, batch.wheels, `${batch.total.toFixed(1)} kg`, ""]);
  if (!batch.ripe) row.lastElementChild.append(rowMenu(batch));
  return row;
}

function rowMenu(batch) {
  const button = element("button", "Tend", { "aria-haspopup": "menu", "aria-expanded": "false" });
  const menu = element("div", "", { role: "menu", class: "popup", "aria-label": batch.name, hidden: "" });
  for (const [label, action] of [["Cull wheels", cull], ["Call it ripe", release]]) {
    const item = element("button", label, { role: "menuitem" });
    item.addEventListener("click", () => action(batch));
    menu.append(item);
  }
  button.addEventListener("click", (event) => {
    event.stopPropagation();
    const opening = menu.hidden;
    closePopups();
    menu.hidden = !opening;
    button.setAttribute("aria-expanded", opening);
    if (opening) menu.firstElementChild.focus();
  });
  const anchor = element("div", "", { class: "anchor" });
  anchor.append(button, menu);
  return anchor;
}

function closePopups() {
  for (const popup of document.querySelectorAll(".popup")) {
    popup.hidden = true;
    popup.previousElementSibling.setAttribute("aria-expanded", "false");
  }
}

function openDialog(id) {
  const form = byId(id).querySelector("form");
  form.reset();
  showError(form, "");
  byId(id).showModal();
}

function cull(batch) {
  culling = batch;
  byId("cull-title").textContent = `Cull wheels of ${batch.name}`;
  openDialog("cull-dialog");
}

async function release(batch) {
  try {
    const { message } = await api(`batches/${batch.id}/release`, {});
    await refresh();
    toast(message);
  } catch (error) {
    toast(error.message);
  }
}

function chooseMilk(chosen) {
  for (const option of milks) option.setAttribute("aria-selected", option === chosen);
  byId("milk").textContent = chosen.textContent;
  byId("milk").setAttribute("aria-activedescendant", chosen.id);
}

function toggleMilks() {
  byId("milks").hidden = !byId("milks").hidden;
  byId("milk").setAttribute("aria-expanded", !byId("milks").hidden);
}

byId("milk").addEventListener("click", (event) => {
  event.stopPropagation();
  toggleMilks();
});
byId("milk").addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const current = milks.findIndex((option) => option.getAttribute("aria-selected") === "true");
  if (step) chooseMilk(milks[current + step] ?? milks[current]);
  else if (event.key === "Enter" || event.key === " ") toggleMilks();
  else return;
  event.preventDefault();
});
for (const option of milks) option.addEventListener("click", () => chooseMilk(option));

for (const tab of tabs) {
  tab.addEventListener("click", () => {
    view = tab.id;
    for (const other of tabs) other.setAttribute("aria-selected", other === tab);
    byId("panel").setAttribute("aria-labelledby", tab.id);
    refresh();
  });
}
for (const button of document.querySelectorAll("[data-close]")) {
  button.addEventListener("click", () => button.closest("dialog").close());
}
document.addEventListener("click", closePopups);
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") closePopups();
});
byId("filter").addEventListener("input", refresh);
byId("lay-down").addEventListener("click", () => {
  chooseMilk(milks[0]);
  openDialog("batch-dialog");
});
const addBatch = (values) => api("batches", { ...values, milk: byId("milk").textContent });
onSubmit(byId("batch-form"), addBatch, refresh);
onSubmit(byId("cull-form"), (values) => api(`batches/${culling.id}/write-off`, values), refresh);
refresh();
