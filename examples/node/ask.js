// A client made from the protos alone:
//   npm install && IBID_API_KEY=... node ask.js "QUESTION"
import { randomUUID } from "node:crypto";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import grpc from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";

const protos = fileURLToPath(new URL("../../protos", import.meta.url));
const contract = loadSync("ibid/v1/research.proto", { includeDirs: [protos], enums: String, oneofs: true });
const { ResearchService } = grpc.loadPackageDefinition(contract).ibid.v1;

const research = new ResearchService(process.env.IBID_SERVER ?? "127.0.0.1:50051", grpc.credentials.createInsecure());
const key = new grpc.Metadata();
key.set("authorization", `Bearer ${process.env.IBID_API_KEY}`);

const createRun = promisify(research.createRun).bind(research);
const { id } = await createRun({ question: process.argv[2], depth: "QUICK", requestId: randomUUID() }, key);

for await (const event of research.watchRun({ id }, key)) {
  if (event.kind === "sentence") console.log(event.sentence.verdict, event.sentence.text);
  if (event.kind === "finished") console.log(event.finished.state, event.finished.error?.message ?? "");
}
research.close();
