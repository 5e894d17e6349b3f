<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-warpline-session">
    <comment>Warpline session</comment>
    <icon name="warpline"/>
    <glob pattern="*.warpline"/>
    <magic><match type="string" offset="0" value="WARPLINE SESSION "/></magic>
  </mime-type>
  <mime-type type="text/x-warpline-script">
    <comment>Warpline script</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.wls"/>
  </mime-type>
  <mime-type type="text/x-warpline-lesson">
    <comment>Warpline lesson</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.lesson"/>
    <magic><match type="string" offset="0" value="warpline lesson "/></magic>
  </mime-type>
</mime-info>
