// What the page needs of the browser beyond Streamlit's own widgets.

// Streamlit adds a history entry for every change of the link's settings. Back should go to the page before.
const pushState = history.pushState.bind(history)
history.pushState = (state, title, url) => {
  const staysOnPage = new URL(url, location).pathname === location.pathname
  staysOnPage ? history.replaceState(state, title, url) : pushState(state, title, url)
}

// On a phone the drawer covers the result, so it closes after a choice.
function closeDrawer({ target, type }) {
  const isChoice = type === "change"
    ? target.matches('[data-testid="stSidebar"] [type="file"]')
    : target.closest('[role="option"], [data-testid="stSidebar"] [role="radio"]')
  const close = document.querySelector('[aria-expanded="true"] [data-testid="stSidebarCollapseButton"] button')
  if (isChoice && matchMedia("(max-width: 640px)").matches) setTimeout(() => close?.click(), 300)
}
for (const type of ["click", "change"]) document.addEventListener(type, closeDrawer, true)

export default function ({ data: chartScripts, setTriggerValue }) {
  // Plotly is large, so it loads while the visitor is still on the home page.
  const folder = document.querySelector('script[type="module"][src]').src
  for (const name of chartScripts) import(new URL(name, folder))

  // While the connection was lost the server freed this page's results and downloads, so the page is drawn again.
  const app = document.querySelector('[data-testid="stApp"]')
  const observer = new MutationObserver(() => {
    if (app.dataset.testConnectionState === "CONNECTED") setTriggerValue("reconnected", true)
  })
  observer.observe(app, { attributeFilter: ["data-test-connection-state"] })
  return () => observer.disconnect()
}
