function render({ model }) {
  const found = sessionStorage.getItem(model.get("key"));
  if (found) model.send({ found });
  model.on("change:text", () => sessionStorage.setItem(model.get("key"), model.get("text")));
}

export default { render };
