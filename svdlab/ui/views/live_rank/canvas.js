// The picture at the slider's rank, kept up by adding or taking away only the layers between two ranks.

const FRAME_MILLISECONDS = 14 // of adding; a long jump takes several frames
const BATCH = 4 // layers in one pass over the pixels

// The layout is that of `preview_factors` in svdlab/jobs/compress.py.
function unpack(bytes) {
  const { buffer } = new Uint8Array(bytes) // a copy, which is aligned
  let offset = 0
  function next(Type, count) {
    const values = new Type(buffer, offset, count)
    offset += values.byteLength
    return values
  }
  const [height, width, channels, layers] = next(Int32Array, 4)
  const weights = next(Float32Array, channels * layers)
  const [columns, rows] = [height, width].map((length) => new Float32Array(next(Int16Array, weights.length * length)))
  return { height, width, channels, layers, weights, columns, rows, alpha: new Uint8Array(buffer, offset) }
}

// Add `sign` times the layers from `first`, `count` of them, to the sums.
function addLayers({ height, width, channels, layers, weights, columns, rows }, sums, first, count, sign) {
  for (let channel = 0; channel < channels; channel++) {
    const at = Array.from({ length: BATCH }, (_, i) => channel * layers + first + Math.min(i, count - 1))
    const [p, q, r, s] = at.map((layer) => rows.subarray(layer * width, (layer + 1) * width))
    const factor = (i, y) => (i < count ? sign * weights[at[i]] * columns[at[i] * height + y] : 0)
    for (let y = 0; y < height; y++) {
      const a = factor(0, y), b = factor(1, y), c = factor(2, y), d = factor(3, y), start = (channel * height + y) * width
      for (let x = 0; x < width; x++) sums[start + x] += a * p[x] + b * q[x] + c * r[x] + d * s[x]
    }
  }
}

function paint({ height, width, channels, alpha }, sums, pixels) {
  const area = height * width, plane = channels === 3 ? area : 0
  for (let i = 0; i < area; i++) {
    pixels[4 * i] = sums[i]
    pixels[4 * i + 1] = sums[i + plane]
    pixels[4 * i + 2] = sums[i + 2 * plane]
    pixels[4 * i + 3] = alpha.length ? alpha[i] : 255
  }
}

export default function ({ data, parentElement }) {
  const canvas = parentElement.querySelector("canvas"), factors = unpack(data), { height, width } = factors
  const sums = new Float32Array(factors.channels * height * width), image = new ImageData(width, height)
  const wantedRank = () => Math.min(Number(document.documentElement.dataset.rank ?? 0), factors.layers)
  let rank = 0, frame = 0

  function draw(milliseconds) {
    const wanted = wantedRank(), deadline = performance.now() + milliseconds
    if (wanted < rank - wanted && wanted <= 2 * BATCH) {
      sums.fill(0) // starting again is quicker, and ends within this frame
      rank = 0
    }
    while (rank !== wanted && performance.now() < deadline) {
      const count = Math.min(Math.abs(wanted - rank), BATCH), sign = Math.sign(wanted - rank)
      addLayers(factors, sums, sign > 0 ? rank : rank - count, count, sign)
      rank += sign * count
    }
    paint(factors, sums, image.data)
    canvas.getContext("2d").putImageData(image, 0, 0)
    canvas.dataset.rank = rank
    frame = 0
    follow()
  }

  function follow() {
    if (rank !== wantedRank()) frame ||= requestAnimationFrame(() => draw(FRAME_MILLISECONDS))
  }

  canvas.stopFollowing?.()
  Object.assign(canvas, { width, height })
  draw(Infinity)
  document.addEventListener("rankchange", follow)
  return (canvas.stopFollowing = () => {
    document.removeEventListener("rankchange", follow)
    cancelAnimationFrame(frame)
  })
}
