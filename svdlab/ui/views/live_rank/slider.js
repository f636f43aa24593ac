// The rank slider. It moves the headlines and the charts' marks itself, and tells the server only on release.

const PLAY_MILLISECONDS = 110 // at each stop

// Other components read the rank from the root element, and hear of changes through the event.
function announce(rank) {
  document.documentElement.dataset.rank = rank
  document.dispatchEvent(new Event("rankchange"))
}

function forecast(headlines) {
  document.querySelectorAll('.st-key-live-headlines [data-testid="stMetric"]').forEach((metric, index) => {
    const parts = ['[data-testid="stMetricLabel"] [data-testid="stMarkdownContainer"]', '[data-testid="stMetricValue"]']
    parts.forEach((selector, part) => {
      const [element, text] = [metric.querySelector(selector), headlines?.[index][part]]
      text ? element?.setAttribute("data-forecast", text) : element?.removeAttribute("data-forecast")
    })
  })
}

// Shifting a mark by CSS costs nothing, where Plotly would lay the whole chart out again.
function moveMark(chart) {
  const mark = chart.layout?.shapes?.[0], axis = chart._fullLayout?.xaxis
  const label = chart.querySelector(".annotation-text")
  if (!mark || !axis || !label) return
  // Another view may take the chart over.
  if (!document.querySelector(".rank-slider")) return chart.style.removeProperty("--mark-shift")
  const rank = Number(document.documentElement.dataset.rank)
  chart.style.setProperty("--mark-shift", `${axis.l2p(rank) - axis.l2p(mark.x0)}px`)
  label.textContent = ` k = ${rank}`
  chart.removeListener("plotly_afterplot", chart.followRank ??= () => moveMark(chart))
  chart.on("plotly_afterplot", chart.followRank)
}

export default function ({ data, parentElement, setStateValue }) {
  const [button, input, caption] = parentElement.querySelector(".rank-slider").children
  // This function runs again with each answer of the server, and the state outlives it.
  const state = (input.state ??= { moving: false, released: null, player: null })

  function show() {
    const rank = state.data.stops[input.value]
    caption.textContent = `Rank k = ${rank}`
    input.setAttribute("aria-valuetext", rank)
    button.textContent = state.player ? "Pause" : "Play"
    forecast(rank === state.data.rank && !state.released ? null : state.data.headlines[input.value])
    announce(rank)
    document.querySelectorAll(".js-plotly-plot").forEach(moveMark)
  }

  function move(playing = false) {
    if (!playing) state.player = clearInterval(state.player)
    state.moving = true
    show()
  }

  function release() {
    Object.assign(state, { moving: false, released: Date.now(), player: clearInterval(state.player) })
    setStateValue("release", { rank: state.data.stops[input.value], time: state.released })
    show()
  }

  input.oninput = () => move()
  // A drag that ends where it began fires no change.
  input.onchange = input.onpointerup = input.ontouchend = () => state.moving && release()
  button.onclick = () => {
    if (state.player) return release()
    input.value = 0
    state.player = setInterval(() => {
      if (!input.isConnected) return clearInterval(state.player)
      if (input.value === input.max) return release()
      input.stepUp()
      move(true)
    }, PLAY_MILLISECONDS)
    move(true)
  }

  // An answer to an earlier release must not pull the slider back.
  if (state.moving || (state.released && state.released !== data.answered)) return
  Object.assign(state, { data, released: null })
  input.max = data.stops.length - 1
  input.value = data.stops.indexOf(data.rank)
  show()
}
