// A form in a dialog. It lies outside the view, so that a live update never takes away what is being typed.

import { h } from "./dom.js";
import { prose } from "./parts.js";

export function field(name, label, attributes = {}, value = "") {
  const input = h(attributes.rows ? "textarea" : "input", { id: name, name, autocomplete: "off", ...attributes });
  input.value = value;
  return [h("label", { for: name }, label), input];
}

/** `buttons` maps each label to a function of the fields' values. The first one also closes the dialog. */
export function ask(title, content, buttons) {
  const [first] = Object.keys(buttons);
  const refusal = h("p.refusal", { role: "alert" });
  const onsubmit = async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    const label = event.submitter?.value ?? first;
    form.ariaBusy = "true";
    refusal.replaceChildren();
    try {
      await buttons[label](Object.fromEntries(new FormData(form)));
      if (label === first) dialog.close();
    } catch (error) {
      refusal.replaceChildren(h("span", prose(error.message)));
    }
    form.ariaBusy = null;
  };
  const form = h("form", { onsubmit }, h("h2", title), content, refusal,
    h(".actions",
      Object.keys(buttons).map((label) => h(label === first ? "button.primary" : "button", { value: label }, label)),
      h("button", { type: "button", onclick: () => dialog.close() }, "Cancel")));
  const dialog = h("dialog", { "aria-label": title, onclose: () => dialog.remove() }, form);
  addEventListener("hashchange", () => dialog.close(), { once: true });
  document.body.append(dialog);
  dialog.showModal();
}
