import { api, button, byId, element, onSubmit, showError, toast } from "./common.js";

let orders = [];
let showCancelled = false;
let draft = null;
let chosen = null;

const euros = (cents) => `€${(cents / 100).toFixed(2)}`;
const describe = (order) =>
  `${order.language}, ${order.words} words, ${order.rush ? "Next day" : "Five days"}`;

function card(order) {
  const item = element(
    "li",
    element("h2", order.title),
    element("p", describe(order)),
    element("p", `Fare: ${euros(order.cents)}`),
  );
  if (order.reason) {
    item.append(element("p", `Reason: ${order.reason}`));
  } else {
    item.append(
      button("Remeasure", () => openDialog("recount-dialog", order)),
      button("Call back", () => openDialog("cancel-dialog", order)),
    );
  }
  return item;
}

function draw() {
  const shown = orders.filter((order) => Boolean(order.reason) === showCancelled);
  byId("cards").replaceChildren(...shown.map(card));
  byId("empty").hidden = shown.length > 0;
}

async function refresh() {
  orders = (await api("orders")).orders;
  draw();
}

function setView(cancelled) {
  showCancelled = cancelled;
  byId("show-active").setAttribute("aria-pressed", !cancelled);
  byId("show-cancelled").setAttribute("aria-pressed", cancelled);
  draw();
}

function openDialog(id, order = null) {
  chosen = order;
  for (const form of byId(id).querySelectorAll("form")) {
    form.reset();
    showError(form, "");
  }
  byId(id).showModal();
}

function showStep(step) {
  byId("details-form").hidden = step !== 1;
  byId("confirm-form").hidden = step !== 2;
  byId(step === 1 ? "title" : "confirm").focus();
}

async function save(dialogId, path, values) {
  const { message } = await api(path, values);
  await refresh();
  setView(false);
  byId(dialogId).close();
  toast(message);
}

byId("new-order").addEventListener("click", () => {
  showStep(1);
  openDialog("order-dialog");
});
byId("back").addEventListener("click", () => showStep(1));
byId("show-active").addEventListener("click", () => setView(false));
byId("show-cancelled").addEventListener("click", () => setView(true));
for (const closer of document.querySelectorAll("[data-close]")) {
  closer.addEventListener("click", () => closer.closest("dialog").close());
}

onSubmit(byId("details-form"), async (values) => {
  draft = await api("quote", { ...values, rush: values.pace === "rush" });
  byId("summary").textContent = `${draft.title}: ${describe(draft)}`;
  byId("fare").textContent = `Your fare: ${euros(draft.cents)}`;
  showStep(2);
});
onSubmit(byId("confirm-form"), () => save("order-dialog", "orders", draft));
onSubmit(byId("recount-form"), (values) => save("recount-dialog", `orders/${chosen.id}/recount`, values));
onSubmit(byId("cancel-form"), (values) => save("cancel-dialog", `orders/${chosen.id}/cancel`, values));
refresh();
