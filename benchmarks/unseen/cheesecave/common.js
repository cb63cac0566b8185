export const byId = (id) => document.getElementById(id);

export function element(tag, text = "", attributes = {}) {
  const node = document.createElement(tag);
  node.textContent = text;
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

export function tableRow(texts) {
  const row = element("tr");
  row.append(...texts.map((text) => element("td", text)));
  return row;
}

export async function api(path, body) {
  const headers = { "Content-Type": "application/json" };
  const post = { method: "POST", headers, body: JSON.stringify(body) };
  const response = await fetch(`/api/${path}`, body ? post : {});
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

export function toast(message) {
  const note = element("p", message);
  byId("toasts").replaceChildren(note);
  setTimeout(() => note.remove(), 6000);
}

export function showError(form, message) {
  const line = form.querySelector(".error");
  line.textContent = message;
  line.hidden = !message;
}

// Sends a form's values. On success, closes its dialog, redraws the list and shows the server's message.
export function onSubmit(form, send, refresh) {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    showError(form, "");
    try {
      const { message } = await send(Object.fromEntries(new FormData(form)));
      await refresh();
      form.reset();
      form.closest("dialog")?.close();
      toast(message);
    } catch (error) {
      showError(form, error.message);
    }
  });
}
