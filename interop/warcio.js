// Reads or writes an archive with warcio.js, for the Go tests beside this file.
//
//   node warcio.js read FILE                prints the records as JSON
//   node warcio.js write FILE VERSION GZIP  takes records as JSON on standard input
//
// Bytes are in Base64.
import fs from "node:fs";
import { WARCParser, WARCRecord } from "warcio";
import { WARCSerializer } from "warcio/node";

async function readAll(file, options, contentOf) {
  const records = [];
  for await (const record of new WARCParser(fs.createReadStream(file), options)) {
    records.push({
      Type: record.warcType,
      ID: record.warcHeader("WARC-Record-ID"),
      URL: record.warcTargetURI ?? "",
      content: Buffer.from(await contentOf(record)).toString("base64"),
    });
  }
  return records;
}

async function read(file) {
  const blocks = await readAll(file, { parseHttp: false }, (record) => record.readFully(false));
  const payloads = await readAll(file, {}, (record) => record.readFully(true));
  const records = blocks.map(({ content, ...names }, i) => ({ ...names, Block: content, Payload: payloads[i].content }));
  console.log(JSON.stringify(records));
}

async function write(file, warcVersion, gzip) {
  const parts = [];
  for (const { Type, ID, URL, Block, Payload } of JSON.parse(fs.readFileSync(0, "utf8"))) {
    const options = { type: Type, url: URL, warcVersion, warcHeaders: { "WARC-Record-ID": ID } };
    if (Type === "response" || Type === "request") {
      const [statusline, ...fields] = Buffer.from(Block, "base64").toString("latin1").split("\r\n\r\n")[0].split("\r\n");
      Object.assign(options, { statusline, httpHeaders: Object.fromEntries(fields.map((field) => field.split(": "))) });
    }
    const record = WARCRecord.create(options, [Buffer.from(Payload ?? "", "base64")]);
    parts.push(await WARCSerializer.serialize(record, { gzip: gzip === "true" }));
  }
  fs.writeFileSync(file, Buffer.concat(parts));
}

const [action, ...args] = process.argv.slice(2);
await { read, write }[action](...args);
