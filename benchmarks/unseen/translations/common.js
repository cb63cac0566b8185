export const byId = (id) => document.getElementById(id);

export function element(tag, ...children) {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}

export function button(label, action) {
  const node = element("button", label);
  node.type = "button";
  node.addEventListener("click", action);
  return node;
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
  setTimeout(() => note.remove(), 5000);
}

export function showError(form, message) {
  const line = form.querySelector(".error");
  line.textContent = message;
  line.hidden = !message;
}

// Calls the action with the form's values, and shows what it throws inside the form.
export function onSubmit(form, action) {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    showError(form, "");
    try {
      await action(Object.fromEntries(new FormData(form)));
    } catch (error) {
      showError(form, error.message);
    }
  });
}
