// Gives every Plotly chart a button that saves it for a paper or a slide: as SVG, as PNG, or its numbers as CSV.

const PIXELS_PER_CM = 96 / 2.54
const PRINT_DPI = 300

const dialog = document.body.appendChild(document.createElement("dialog"))
dialog.className = "save-dialog"
dialog.setAttribute("aria-label", "Save the chart")
dialog.innerHTML = `<form method="dialog">
  <label>Width, cm <input name="wide" type="number" min="5" max="60" step="any" value="16" required></label>
  <label>Height, cm <input name="high" type="number" min="4" max="60" step="any" value="11" required></label>
  <button value="svg">SVG</button><button value="png">PNG, ${PRINT_DPI} dpi</button><button value="csv">CSV</button>
  <button value="" formnovalidate>Cancel</button>
</form>`
const form = dialog.firstChild

const plain = (html) => new DOMParser().parseFromString(html ?? "", "text/html").body.textContent

// The chart on white, in its present view, with vector points and without controls.
function forPrint(chart, width, height) {
  const { template, updatemenus, sliders, ...layout } = structuredClone(chart.layout)
  const axis = { gridcolor: "#e3e3e3", zerolinecolor: "#bbb", linecolor: "#444", showline: true, automargin: true }
  const style = { xaxis: axis, yaxis: axis, font: { family: "Arial, sans-serif", size: 12, color: "#111" } }
  Object.assign(layout, { width, height, template: { layout: style }, paper_bgcolor: "white", plot_bgcolor: "white" })
  layout.font = style.font
  layout.legend = { ...layout.legend, maxheight: 1e5 } // a legend that scrolls would be cut off
  const data = chart.data.map((trace) => ({ ...trace, type: trace.type === "scattergl" ? "scatter" : trace.type }))
  return { data, layout }
}

async function picture(chart, format) {
  const [width, height] = [form.wide, form.high].map((input) => Math.round(input.value * PIXELS_PER_CM))
  const scale = format === "png" ? PRINT_DPI / 96 : 1
  const address = await Plotly.toImage(forPrint(chart, width, height), { format, width, height, scale })
  const content = address.slice(address.indexOf(",") + 1)
  return format === "svg" ? decodeURIComponent(content) : Uint8Array.from(atob(content), (byte) => byte.charCodeAt(0))
}

// Text that could start a formula gets an apostrophe, as in svdlab's other exports.
function cell(value) {
  if (typeof value !== "string") return Number.isFinite(value) ? value : ""
  const text = value.includes("&") ? plain(value) : value
  return `"${(/^\s*[=+\-@＝＋－＠]|^[\t\r]/.test(text) ? "'" + text : text).replaceAll('"', '""')}"`
}

function numbers(chart) {
  const axes = chart._fullLayout.scene ?? chart._fullLayout
  const title = (axis) => chart.layout.scene?.[axis]?.title?.text ?? chart.layout[axis]?.title?.text ?? axes[axis]?._id
  const rows = [["series", "label", title("xaxis"), title("yaxis"), chart.layout.scene ? title("zaxis") : "value"]]
  for (const { type, name, text, x, y, z, hoverinfo, marker } of chart._fullData) {
    if (type === "heatmap") {
      z.forEach((row, i) => row.forEach((value, j) => rows.push(["", "", x?.[j] ?? j + 1, y?.[i] ?? i + 1, value])))
    } else if (y && (hoverinfo !== "skip" || text)) {
      const value = z ?? (marker?.colorscale ? marker.color : undefined)
      y.forEach((_, i) => rows.push([name, typeof text === "object" ? text[i] : "", x?.[i], y[i], value?.[i]]))
    }
  }
  return "\ufeff" + rows.map((row) => row.map(cell).join(",") + "\n").join("")
}

function ask(chart) {
  form.onsubmit = async ({ submitter: { value: format } }) => {
    if (!format) return
    const content = format === "csv" ? numbers(chart) : await picture(chart, format)
    const link = document.createElement("a")
    link.href = URL.createObjectURL(new Blob([content]))
    link.download = `${plain(chart.layout.title?.text) || "chart"}.${format}`
    link.click()
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000)
  }
  dialog.showModal()
}

function addButtons() {
  for (const chart of document.querySelectorAll(".js-plotly-plot:not(:has(> .save-chart))")) {
    const button = chart.appendChild(document.createElement("button"))
    Object.assign(button, { className: "save-chart", textContent: "Save", title: "Save this chart" })
    button.onclick = () => ask(chart)
  }
}

new MutationObserver(addButtons).observe(document.body, { childList: true, subtree: true })
addButtons()
