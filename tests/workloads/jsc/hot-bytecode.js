// Nearly all of the time goes to one `%`: the remainder of a huge float takes hundreds of cycles.
function remainders(value, divisor) {
  let sum = 0;
  for (let i = 0; i < 100; i++) sum += value % divisor;
  return sum;
}

function drive() {
  // jsc cannot tell its CPU time. Some builds are ten times faster at this than others.
  const end = Date.now() + 800;
  let sum = 0;
  for (let i = 0; i < 1500 || Date.now() < end; i++) sum += remainders(1e300 + i, 3.3e-300);
  return sum;
}

drive();
