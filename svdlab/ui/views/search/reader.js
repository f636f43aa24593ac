export default function ({ data, parentElement, setTriggerValue }) {
  if (data.html === undefined) return listenForHits(setTriggerValue)
  let frame = parentElement.querySelector(".reader")
  if (!frame) {
    frame = parentElement.appendChild(document.createElement("div"))
    Object.assign(frame, { className: "reader", tabIndex: 0 })
  }
  frame.innerHTML = data.html // escaped by the server
  requestAnimationFrame(() => {
    const current = frame.querySelector(".current")
    frame.scrollTop = current ? current.offsetTop - frame.clientHeight / 3 : 0
    frame.scrollLeft = current ? current.offsetLeft - frame.clientWidth / 3 : 0
  })
}

function listenForHits(send) {
  const open = (event) => {
    const name = event.target.closest?.(".hit [data-column]")
    if (!name || (event.type === "keydown" && !["Enter", " "].includes(event.key))) return
    event.preventDefault()
    send("column", Number(name.dataset.column))
  }
  // Streamlit calls this again at each rerun, without ending the last call.
  window.hitListeners?.abort()
  const listeners = (window.hitListeners = new AbortController())
  for (const type of ["click", "keydown"]) document.addEventListener(type, open, { signal: listeners.signal })
  return () => listeners.abort()
}
