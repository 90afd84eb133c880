/** Where this action is published. A fork changes this line and rebuilds. */
const REPOSITORY = "OWNER/nightloop";
const TAG = "v1";

export const ACTION = `${REPOSITORY}@${TAG}`;
export const SCHEMA_URL = `https://raw.githubusercontent.com/${REPOSITORY}/${TAG}/dist/nightloop.schema.json`;
