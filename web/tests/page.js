// What the scripts in test_module.py find on `window`.

import { requestDevice, Zlane } from "../dist/index.js";

/** The labels of the pipelines that have been built, and those of them that held the page up. */
const pipelines = { all: [], blocking: [] };
for (const name of ["createComputePipeline", "createComputePipelineAsync"]) {
  const real = globalThis.GPUDevice?.prototype[name];
  if (!real) continue;
  GPUDevice.prototype[name] = function (description) {
    pipelines.all.push(description.label);
    if (!name.endsWith("Async")) pipelines.blocking.push(description.label);
    return real.call(this, description);
  };
}

const device = await requestDevice();

function upload(array, on = device) {
  const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
  const buffer = on.createBuffer({ size: array.byteLength, usage });
  on.queue.writeBuffer(buffer, 0, array);
  return buffer;
}

async function download(buffer, Kind = Uint8Array, on = device) {
  const mapped = on.createBuffer({
    size: buffer.size,
    usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST,
  });
  const encoder = on.createCommandEncoder();
  encoder.copyBufferToBuffer(buffer, 0, mapped, 0, buffer.size);
  on.queue.submit([encoder.finish()]);
  await mapped.mapAsync(GPUMapMode.READ);
  return new Kind(mapped.getMappedRange());
}

/** The code and the message of what `work` throws. */
async function failureOf(work) {
  try {
    await work();
  } catch (error) {
    return [typeof error.code === "string" ? error.code : error.name, error.message];
  }
}

Object.assign(window, { Zlane, device, pipelines, upload, download, failureOf });
window.bytes = (base64) => Uint8Array.fromBase64(base64);
window.zlane = await Zlane.create({ device });
