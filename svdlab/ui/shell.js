// What the page needs of the browser beyond Streamlit's own widgets.

// Streamlit adds a history entry for every change of the link's settings. Back should go to the page before.
const pushState = history.pushState.bind(history)
history.pushState = (state, title, url) => {
  const staysOnPage = new URL(url, location).pathname === location.pathname
  staysOnPage ? history.replaceState(state, title, url) : pushState(state, title, url)
}

export default function () {}
