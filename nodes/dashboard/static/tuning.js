// Live changes to the set speed, the gains and the model. Fields show what the graph really has.

import { $, element, say, set, show } from "./dom.js";
import { wish } from "./socket.js";

const FIELDS = ["speed", "kp", "ki"];

let dealtWith = 0,
  offered = "";
let awaited = null; // The count of changes at which ours will have been dealt with.

export function forgetChanges() {
  awaited = null;
  say("outcome", "");
}

export function showTuning({ changes, notice, cruise, models, model }) {
  show("tuning", cruise || models);
  show("cruise-fields", cruise);
  show("model-field", models);
  dealtWith = changes;
  if (awaited !== null) {
    if (changes < awaited) return;
    awaited = null;
    set("outcome", { textContent: notice || "Applied.", "data-state": notice ? "failed" : "running" });
  }
  for (const name of cruise ? FIELDS : []) {
    if (document.activeElement !== $(name)) set(name, { value: String(cruise[name]) });
  }
  if (models) showModels(models, model);
}

function showModels(models, model) {
  const names = [...new Set([...models, model])];
  if (offered !== JSON.stringify(names)) {
    offered = JSON.stringify(names);
    const options = names.map((name) => element("option", { value: name }, name));
    for (const option of options) option.disabled = !models.includes(option.value);
    $("model").replaceChildren(...options);
  }
  set("model", { value: model });
}

function ask(field, type, fields) {
  wish(type, fields);
  awaited = (awaited ?? dealtWith) + 1;
  set("outcome", { textContent: "Applying…", "data-state": "starting" });
  field.blur(); // The keys go back to driving.
}

for (const name of FIELDS) {
  $(name).onchange = ({ target }) =>
    target.reportValidity() && ask(target, "tune", { name, value: target.valueAsNumber });
}
$("model").onchange = ({ target }) => ask(target, "switch", { model: target.value });
