export function Logo() {
  return (
    <span className="logo serif">
      <img src="/icon.svg" alt="" width={26} height={26} />
      Ibid
    </span>
  );
}
