import { api, byId, onSubmit } from "./common.js";

onSubmit(byId("login-form"), async (values) => {
  await api("login", values);
  location.assign("/");
});
