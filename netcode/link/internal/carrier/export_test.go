package carrier

const MaxHandshakes = maxHandshakes
