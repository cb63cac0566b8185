import { api, button, byId, element, onSubmit, toast } from "./common.js";

function termRow(term) {
  const row = element("tr", element("td", term.source), element("td", term.target));
  row.append(element("td", button("Reword", () => edit(row, term))));
  return row;
}

function edit(row, term) {
  const input = element("input");
  input.value = term.target;
  input.setAttribute("aria-label", "New wording");

  async function keep() {
    try {
      const { message, target } = await api(`terms/${term.id}`, { target: input.value });
      row.replaceWith(termRow({ ...term, target }));
      toast(message);
    } catch (error) {
      toast(error.message);
    }
  }

  input.addEventListener("keydown", (event) => {
    if (event.key === "Enter") keep();
  });
  row.cells[1].replaceChildren(input);
  const revert = () => row.replaceWith(termRow(term));
  row.cells[2].replaceChildren(button("Settle it", keep), button("As it was", revert));
  input.focus();
}

async function refresh() {
  const { terms } = await api("terms");
  byId("rows").replaceChildren(...terms.map(termRow));
}

onSubmit(byId("term-form"), async (values) => {
  const { message } = await api("terms", values);
  await refresh();
  byId("term-form").reset();
  toast(message);
});
refresh();
